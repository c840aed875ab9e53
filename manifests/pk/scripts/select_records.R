source("scripts/read_dataset.R")
source("scripts/findings.R")

# The data that an analysis works on: the records in `where`, and of their samples those of one `analyte`.
# Analytes may stay together where the column `apart` tells them from each other.
select_records <- function(dataset, columns, where, analyte, apart = NULL, needs_doses = TRUE) {
  data <- read_dataset(dataset, columns)
  kept <- matches(data$cells, where)
  # Time would count from 0, as in data that never had a dose.
  if (needs_doses && any(data$records$dose) && !any(data$records$dose & kept)) {
    fail("`where` keeps no dose record. To choose observations and keep the doses, use `analyte`.")
  }
  data <- keep_rows(data, kept)
  samples <- data$records$evid == 0
  data <- keep_rows(data, !samples | matches(data$cells, analyte, samples))
  findings <- find_problems(data$records)
  errors <- has_severity(findings, "error")
  if (length(errors) > 0) fail("Mend the data first. %s", paste(lapply(errors, `[[`, "message"), collapse = " "))
  for (finding in findings) warn("%s", finding$message)
  if (!any(data$records$observed)) fail("There is no observation: no record has a number in DV, with EVID 0 and MDV 0.")
  check_one_analyte(data, apart)
  data
}

keep_rows <- function(data, keep) if (all(keep)) data else lapply(data, function(table) table[keep, , drop = FALSE])

matches <- function(cells, conditions, keep = TRUE) {
  for (name in names(conditions)) {
    values <- column_of(name, cells)
    equal <- keep & comparable(values) %in% comparable(conditions[[name]])
    if (!any(equal)) fail("No record has %s = %s. The values are %s.", name, conditions[[name]], listed(unique(values[keep])))
    keep <- equal
  }
  keep
}

check_one_analyte <- function(data, apart) {
  samples <- data$records$observed | data$records$blq
  if (any(toupper(apart) %in% ANALYTE_COLUMNS)) return()
  for (name in intersect(ANALYTE_COLUMNS, names(data$cells))) {
    values <- unique(comparable(data$cells[[name]][samples]))
    if (length(values) > 1) {
      fail(
        "The observations mix several analytes: %s is %s. Choose one with `analyte`, as in {\"%s\": \"%s\"}.",
        name, listed(values), name, values[1]
      )
    }
  }
}
