source("scripts/report.R")

# What is wrong or doubtful in the records, one entry for each kind.
find_problems <- function(records) {
  rules <- problem_rules(records)
  found <- lapply(names(rules), function(kind) {
    rule <- rules[[kind]]
    lines <- records$line[which(rule$rows)]
    if (length(lines) == 0) return(NULL)
    list(
      kind = kind, severity = rule$severity, count = length(lines), lines = as.list(head(lines, 50)),
      message = sprintf("%s: line%s %s.", rule$text, if (length(lines) > 1) "s" else "", listed(lines))
    )
  })
  Filter(Negate(is.null), found)
}

has_severity <- function(findings, severity) Filter(function(finding) finding$severity == severity, findings)

# Numbers the stretches of a subject's records between resets (EVID 3 or 4), after which TIME may restart.
occasions <- function(records) {
  by_subject <- order(match(records$id, records$id))
  starts <- !duplicated(records$id[by_subject]) | records$evid[by_subject] %in% c(3, 4)
  cumsum(starts)[order(by_subject)]
}

previous <- function(values) c(NA, head(values, -1))

is_repeated_sample <- function(records) {
  samples <- which(records$observed & !is.na(records$time))
  keys <- list(occasions(records)[samples], records$analyte[samples], records$time[samples])
  sorted <- do.call(order, c(keys, method = "radix"))
  same <- Reduce(`&`, lapply(keys, function(key) key[sorted] == previous(key[sorted])))
  seq_len(nrow(records)) %in% samples[sorted][which(same)]
}

problem_rules <- function(records) {
  rule <- function(severity) function(rows, text) list(severity = severity, rows = rows, text = text)
  error <- rule("error")
  doubt <- rule("warning")
  occasion <- occasions(records)
  with(records, {
    first <- !is.na(id) & !duplicated(id)
    has_value <- !is.na(dv) & dv != 0
    list(
      missing_id = error(is.na(id), "ID is missing"),
      missing_time = error(is.na(time), "TIME is missing"),
      invalid_evid = error(!evid %in% 0:4, "EVID is not 0, 1, 2, 3 or 4"),
      invalid_mdv = error(!mdv %in% c(0, 1, 100, 101), "MDV is not 0 or 1"),
      negative_amount = error(amt < 0, "AMT is negative"),
      amount_without_dose = error(amt > 0 & evid %in% c(0, 2, 3), "AMT is given, but EVID does not mark a dose"),
      dose_without_amount = doubt(dose & amt == 0, "EVID marks a dose, but AMT is 0 or missing"),
      event_with_mdv_0 = doubt(evid %in% 1:4 & mdv == 0, "MDV is 0, but the record is no observation"),
      dv_on_event = doubt(evid %in% 1:4 & has_value, "DV is ignored, since the record is a dose or another event"),
      dv_with_mdv_1 = doubt(evid == 0 & mdv != 0 & has_value & !blq, "DV is ignored, since MDV is 1"),
      missing_dv = doubt(
        evid == 0 & mdv == 0 & is.na(dv) & !blq,
        "DV is missing but MDV is not 1; these tools leave the record out, and NONMEM would read 0"
      ),
      negative_dv = doubt(observed & dv < 0, "DV is negative"),
      blq = doubt(blq, "The sample is below the limit of quantification (BLQ)"),
      scattered_id = doubt(
        !first & id != previous(id),
        "An ID comes back after another; these tools join its records, and NONMEM would start a new subject"
      ),
      decreasing_time = doubt(
        occasion == previous(occasion) & time < previous(time),
        "TIME decreases without a reset; these tools sort by time, and NONMEM would stop"
      ),
      duplicate_time = doubt(is_repeated_sample(records), "An observation repeats the time of an earlier one"),
      no_dose = doubt(first & !id %in% id[dose], "A subject has no dose record"),
      no_observation = doubt(first & !id %in% id[observed], "A subject has no observation")
    )
  })
}
