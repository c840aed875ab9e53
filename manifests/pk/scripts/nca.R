source("scripts/single_dose.R")

NOT_ESTIMATED <- c(
  cmax = NA_real_, tmax = NA, tlast = NA, clast = NA, auc_last = NA, half_life = NA, auc_inf = NA,
  auc_extrapolated_percent = NA, clearance = NA, volume = NA,
  lambda_z = NA, lambda_z_points = NA, lambda_z_start = NA, adj_r_squared = NA
)

nca <- function(dataset, columns = list(), where = list(), analyte = list(), route = NULL, auc_method = "linear") {
  profiles <- single_dose_profiles(select_records(dataset, columns, where, analyte)$records)
  if (!is.null(route)) profiles <- lapply(profiles, replace, "route", route)
  results <- lapply(profiles, analyse_profile, auc_method)
  notes <- lapply(results, `[[`, "notes")
  for (text in notes_by_kind(notes)) warn("%s", text)
  subjects <- data.frame(
    id = names(profiles),
    dose = vapply(profiles, function(profile) if (length(profile$obstacles) > 0) NA_real_ else profile$dose, 0),
    route = vapply(profiles, `[[`, "", "route"),
    t(vapply(results, function(result) replace(NOT_ESTIMATED, names(result$values), result$values), NOT_ESTIMATED)),
    note = ifelse(lengths(notes) > 0, vapply(notes, paste, "", collapse = "; "), NA_character_),
    row.names = NULL
  )
  subjects$lambda_z_points <- as.integer(subjects$lambda_z_points)
  list(rules = nca_rules(auc_method), subjects = subjects)
}

nca_rules <- function(auc_method) {
  list(
    scope = "One dose for each subject. Times count from the dose record, or from 0 in data without any. Earlier samples are left out. Units are those of TIME, DV and AMT, unconverted.",
    auc = paste(
      if (auc_method == "linear") "Linear trapezoids," else "Linear trapezoids, but logarithmic ones where a positive concentration falls to another,",
      "from the dose to the last positive concentration. AUCinf adds the observed Clast / lambda_z."
    ),
    time_zero = "A sample at the time of the dose is kept as measured; without one the curve starts at 0. After an IV bolus the start is extrapolated log-linearly from the first two later samples, unless the sample at the time of the dose is the peak.",
    blq = "A BLQ sample counts as 0 before the first positive concentration and is left out after it. A DV of 0 is kept as measured.",
    terminal_phase = "Log-linear regression on the last 3 or more positive concentrations after Tmax (from Tmax for an IV bolus, and not during an infusion). The falling line with the best adjusted R-squared wins; within 0.0001 of it, the one with most points.",
    flags = "A subject gets a note where adjusted R-squared is below 0.8, more than 20% of AUCinf is extrapolated, or the concentration at the time of the dose exceeds 5% of Cmax."
  )
}

analyse_profile <- function(profile, auc_method) {
  if (length(profile$obstacles) > 0) return(list(notes = paste("not analysed because of", profile$obstacles)))
  positive <- !profile$blq & profile$conc > 0
  if (!any(positive & profile$time > 0)) return(list(notes = "not analysed, as no concentration after the dose is positive"))
  bolus <- profile$route == "iv_bolus"
  leading <- cumsum(positive) == 0
  used <- (!profile$blq | (leading & !bolus)) & seq_along(positive) <= max(which(positive))
  time <- profile$time[used]
  conc <- replace(profile$conc, profile$blq, 0)[used]
  peak <- which.max(conc)
  last <- length(conc)
  curve <- if (bolus) bolus_curve(time, conc) else list(time = c(0, time), conc = c(0, conc))
  auc_last <- area(curve$time, curve$conc, auc_method)
  eligible <- conc > 0 & seq_along(conc) >= peak + (!bolus) & time >= profile$duration
  terminal <- terminal_phase(time[eligible], conc[eligible])
  lambda_z <- terminal[["lambda_z"]]
  auc_inf <- auc_last + conc[last] / lambda_z
  extrapolated <- 100 * (1 - auc_last / auc_inf)
  peaks_first <- conc[peak] == conc[time > 0][1] || time[peak] == 0
  list(
    values = c(
      cmax = conc[peak], tmax = time[peak], tlast = time[last], clast = conc[last], auc_last = auc_last,
      half_life = log(2) / lambda_z, auc_inf = auc_inf, auc_extrapolated_percent = extrapolated,
      clearance = profile$dose / auc_inf, volume = profile$dose / auc_inf / lambda_z, terminal
    ),
    notes = c(
      if (profile$has_predose) "samples before the dose are left out",
      if (!bolus && time[1] == 0 && conc[1] > 0.05 * conc[peak]) "the concentration at the time of the dose exceeds 5% of Cmax",
      if (any(conc == 0 & !leading[used])) "a 0 between positive concentrations lowers the AUC (mark it BLQ to leave it out)",
      if (profile$route == "extravascular" && peaks_first) "the first sample is the highest, so the peak may be missed (after an IV bolus, set `route`)",
      if (bolus && !peaks_first) "taken as an IV bolus, yet concentrations rise (after an oral dose, set `route`)",
      if (profile$route == "infusion" && profile$duration == 0) "no RATE above 0 tells when the infusion ends, so it is taken to end by Tmax",
      if (sum(eligible) < 3) "no half-life or AUCinf, as the terminal phase has fewer than 3 points",
      if (sum(eligible) >= 3 && is.na(lambda_z)) "no half-life or AUCinf, as the last concentrations do not fall",
      if (isTRUE(terminal["adj_r_squared"] < 0.8)) "half-life and AUCinf are unreliable, as adjusted R-squared is below 0.8",
      if (isTRUE(extrapolated > 20)) "AUCinf is unreliable, as more than 20% of it is extrapolated"
    )
  )
}

bolus_curve <- function(time, conc) {
  if (time[1] == 0 && which.max(conc) == 1) return(list(time = time, conc = conc))
  conc <- conc[time > 0]
  time <- time[time > 0]
  falls <- isTRUE(conc[2] > 0 && conc[2] < conc[1])
  start <- if (falls) conc[1] * (conc[1] / conc[2])^(time[1] / (time[2] - time[1])) else conc[1]
  list(time = c(0, time), conc = c(start, conc))
}

area <- function(time, conc, auc_method) {
  from <- conc[-length(conc)]
  to <- conc[-1]
  logarithmic <- auc_method == "linear_up_log_down" & to < from & to > 0
  sum(diff(time) * ifelse(logarithmic, (from - to) / log(from / to), (from + to) / 2))
}

# Running sums from the last point backwards give every candidate regression in one pass.
terminal_phase <- function(time, conc) {
  points <- seq_along(time)
  x <- rev(time) - time[length(time)]
  y <- log(rev(conc) / conc[length(conc)])
  covariation <- function(a, b) cumsum(a * b) - cumsum(a) * cumsum(b) / points
  slope <- covariation(x, y) / covariation(x, x)
  r_squared <- slope * covariation(x, y) / covariation(y, y)
  adjusted <- 1 - (1 - r_squared) * (points - 1) / (points - 2)
  candidates <- which(points >= 3 & slope < 0)
  if (length(candidates) == 0) return(c(lambda_z = NA_real_))
  best <- max(candidates[adjusted[candidates] >= max(adjusted[candidates]) - 1e-4])
  c(lambda_z = -slope[best], lambda_z_points = best, lambda_z_start = rev(time)[best], adj_r_squared = adjusted[best])
}
