source("scripts/select_records.R")

# Each subject's samples in order of time after the dose, named by ID. `obstacles` says why a subject's
# records are no single-dose profile. In data without any dose record, time 0 is the time of the dose.
single_dose_profiles <- function(records) {
  records <- records[order(match(records$id, records$id), records$time), ]
  has_doses <- any(records$dose)
  items <- as.list(records)
  lapply(rows_by_id(records$id), function(own) subject_profile(lapply(items, `[`, own), has_doses))
}

rows_by_id <- function(ids) split(seq_along(ids), factor(ids, unique(ids)))

subject_profile <- function(own, has_doses) {
  dose <- which(own$dose)[1]
  time <- own$time - if (is.na(dose)) 0 else own$time[dose]
  sample <- own$observed | own$blq
  used <- sample & time >= 0
  list(
    dose = if (isTRUE(own$amt[dose] > 0)) own$amt[dose] else NA_real_,
    route = dose_route(own, dose),
    duration = if (isTRUE(own$rate[dose] > 0)) own$amt[dose] / own$rate[dose] else 0,
    time = time[used],
    conc = own$dv[used],
    blq = own$blq[used],
    has_predose = any(sample & time < 0),
    obstacles = c(
      if (has_doses && is.na(dose)) "no dose record",
      if (sum(own$dose) > 1) "several doses (choose one period with `where`)",
      if (any(own$dose & own$addl != 0)) "additional doses (ADDL)",
      if (any(own$dose & own$ss != 0)) "a steady-state dose (SS)",
      if (any(own$evid %in% c(3, 4) & own$line > min(own$line[sample], own$line[dose], Inf, na.rm = TRUE))) {
        "a reset (EVID 3 or 4) within the profile"
      },
      if (anyDuplicated(time[used]) > 0) "two samples at one time (set MDV to 1 on one, or choose an `analyte`)",
      if (any(own$dv[used & own$observed] < 0)) "a negative concentration (DV must not be a logarithm or a code such as -99)"
    )
  )
}

dose_route <- function(own, dose) {
  if (is.na(dose)) return("extravascular")
  into_sampled <- own$cmt[dose] %in% own$cmt[own$observed & !is.na(own$cmt)]
  if (own$rate[dose] != 0) "infusion" else if (into_sampled) "iv_bolus" else "extravascular"
}
