source("scripts/read_table.R")

REQUIRED_COLUMNS <- c("ID", "TIME", "DV")
CODE_COLUMNS <- c("AMT", "EVID", "MDV", "RATE", "ADDL", "SS") # missing means 0, as in NONMEM
ANALYTE_COLUMNS <- c("CMT", "DVID", "YTYPE", "ANALYTE")
DATE_COLUMNS <- c("DATE", "DAT1", "DAT2", "DAT3")
BLQ_COLUMNS <- c("BLQ", "BQL", "BLOQ", "CENS")
BLQ_TEXT <- "^(<.*|BLQ|BQL|BLOQ|BLLOQ|LLOQ|LOQ)$"

# A file in NONMEM layout: `records` has the typed data items, and `cells` every column as text.
read_dataset <- function(path, columns = list()) {
  columns <- setNames(toupper(unlist(columns)), names(columns))
  table <- read_table(path, union(columns, c(REQUIRED_COLUMNS, CODE_COLUMNS)))
  cells <- rename_columns(table$cells, columns)
  check_ids(cells[["ID"]], table$line)
  blq_text <- grepl(BLQ_TEXT, cells[["DV"]], ignore.case = TRUE, perl = TRUE)
  texts <- cells[intersect(c("TIME", "DV", CODE_COLUMNS), names(cells))]
  texts$DV[blq_text] <- NA
  numbers <- parse_numbers(texts, table)
  code <- function(name) if (name %in% names(numbers)) replace(numbers[[name]], is.na(numbers[[name]]), 0) else 0
  records <- data.frame(line = table$line, id = cells[["ID"]], time = numbers$TIME, dv = numbers$DV)
  if (!"TIME" %in% names(columns)) check_elapsed_time(records, cells)
  records[tolower(CODE_COLUMNS)] <- lapply(CODE_COLUMNS, code)
  if (!"EVID" %in% names(cells)) records$evid <- as.numeric(records$amt != 0)
  if (!"MDV" %in% names(cells)) records$mdv <- as.numeric(records$evid != 0)
  records$cmt <- if ("CMT" %in% names(cells)) comparable(cells[["CMT"]]) else NA
  records$dose <- records$evid %in% c(1, 4)
  records$blq <- records$evid == 0 & (blq_text | is_flagged_blq(cells, table$line))
  records$observed <- records$evid == 0 & records$mdv == 0 & !is.na(records$dv) & !records$blq
  records$analyte <- do.call(paste, c(list(""), lapply(cells[intersect(ANALYTE_COLUMNS, names(cells))], comparable)))
  if (table$commented > 0) warn("Rows that are commented out with #, @ or C are left out: %d.", table$commented)
  list(records = records, cells = cells)
}

rename_columns <- function(cells, columns) {
  # IGNORE=C is often met by writing the header as CID.
  if (!"ID" %in% names(cells)) names(cells)[1] <- sub("^C *ID$", "ID", names(cells)[1])
  repeated <- toupper(names(cells))[duplicated(toupper(names(cells)))]
  used <- c(columns, REQUIRED_COLUMNS, CODE_COLUMNS, ANALYTE_COLUMNS, BLQ_COLUMNS)
  if (any(repeated %in% used)) fail("The header names %s twice. Rename one.", listed(intersect(repeated, used)))
  cells[names(columns)] <- lapply(columns, column_of, cells = cells)
  absent <- setdiff(REQUIRED_COLUMNS, names(cells))
  if (length(absent) > 0) {
    fail(
      "The header has no column %s; it has %s. Name the column with `columns`, as in {\"%s\": \"NAME\"}.",
      listed(absent), listed(names(cells), 50), absent[1]
    )
  }
  cells
}

column_of <- function(name, cells) {
  found <- which(if (name %in% names(cells)) names(cells) == name else toupper(names(cells)) == toupper(name))
  if (length(found) == 0) fail("There is no column %s. The columns are %s.", name, listed(names(cells), 50))
  if (length(found) > 1) fail("The header names %s twice. Rename one.", name)
  cells[[found]]
}

# Text in which 2, 2.0 and 2,0 are equal. An id with more digits than a double holds stays as it is.
comparable <- function(values) {
  distinct <- unique(as.character(values))
  number <- suppressWarnings(as.numeric(chartr(",", ".", distinct)))
  ifelse(is.na(number) | grepl("^[0-9]{16,}$", distinct), distinct, sprintf("%.15g", number))[match(as.character(values), distinct)]
}

check_ids <- function(ids, line) {
  distinct <- unique(ids)
  short <- distinct[!is.na(distinct) & nchar(distinct) <= 15]
  key <- comparable(short)
  alike <- short[key == key[anyDuplicated(key)]]
  if (length(alike) > 0) {
    fail(
      "The IDs %s (lines %s) are the same number. Spell one subject's ID one way.",
      listed(alike), listed(line[match(alike, ids)])
    )
  }
}

# Beside a date, NONMEM reads TIME as the time of day. Elapsed time would reach 24 or start at 0.
check_elapsed_time <- function(records, cells) {
  refuse <- function(sign, row) {
    fail(
      "%s on line %d, so TIME seems to be the time of day. Give elapsed time, or confirm that it is with `columns`: {\"TIME\": \"TIME\"}.",
      sign, records$line[row]
    )
  }
  name <- names(cells)[sub(" *= *(DROP|SKIP)$", "", toupper(names(cells))) %in% DATE_COLUMNS][1]
  time <- records$time
  first <- match(records$id, records$id)
  is_hhmm <- all(is.na(time) | (time >= 0 & time <= 2400 & (time %% 100) %in% 0:59))
  padded <- grepl("^0[1-9][0-9]{2}$", cells[["TIME"]])
  late_start <- which(time[first] >= 100 & (padded | !is.na(name)))
  if (is_hhmm && all(time[first] >= 100, na.rm = TRUE) && length(late_start) > 0) refuse(sprintf("TIME is %s", cells[["TIME"]][late_start[1]]), late_start[1])
  if (is.na(name) || any(time < 0 | time >= 24, na.rm = TRUE)) return()
  later_day <- which(cells[[name]] != cells[[name]][first] & time[first] > 0)
  if (length(later_day) > 0) refuse(paste(name, "changes"), later_day[1])
}

is_flagged_blq <- function(cells, line) {
  flags <- lapply(intersect(BLQ_COLUMNS, names(cells)), function(name) {
    flag <- toupper(comparable(cells[[name]]))
    yes <- flag %in% c("1", "Y", "YES", "T", "TRUE", BLQ_COLUMNS)
    unknown <- which(!yes & !flag %in% c(NA, "0", "N", "NO", "F", "FALSE"))
    if (length(unknown) > 0) fail("%s, but must be 0 or 1.", cell_text(cells, name, unknown[1], line))
    yes
  })
  Reduce(`|`, flags, FALSE)
}

cell_text <- function(cells, name, row, line) sprintf("%s on line %d is \"%s\"", name, line[row], cells[[name]][row])

parse_numbers <- function(texts, table) {
  check_decimal_mark(texts, table)
  lapply(setNames(nm = names(texts)), function(name) {
    text <- unique(texts[[name]])
    plain <- chartr(",dD\u2212", ".ee-", text)
    number <- suppressWarnings(as.numeric(plain))
    valid <- is.finite(number) & grepl("^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$", plain, perl = TRUE)
    wrong <- which(texts[[name]] %in% text[!valid & !is.na(text)])
    if (length(wrong) > 0) {
      fail(
        "%s, which is not a number%s. %s", cell_text(texts, name, wrong[1], table$line),
        if (length(wrong) > 1) sprintf("; see also line %s", listed(table$line[wrong[-1]])) else "",
        if (name == "TIME") "Give elapsed time as a plain number, not a clock time or a date." else "Write a plain number, or . where it is missing."
      )
    }
    number[match(texts[[name]], text)]
  })
}

# 1,250 or 1.250 may be a decimal or a thousand. Where the file leaves room for both, it is refused.
# Columns may differ in their mark, since a spreadsheet treats a column that holds dots as text.
check_decimal_mark <- function(texts, table) {
  holding <- function(pattern) vapply(texts, function(text) any(grepl(pattern, text, perl = TRUE)), NA)
  decimal <- function(mark) holding(sprintf("^(?!-?[1-9][0-9]{0,2}(%1$s[0-9]{3})+$).*%1$s[0-9]", mark))
  refuse <- function(columns, mark) {
    if (!any(columns)) return()
    name <- names(texts)[columns][1]
    fail(
      "%s, where the mark could stand for decimals or thousands. Use one decimal mark and no thousands separator.",
      cell_text(texts, name, grep(mark, texts[[name]])[1], table$line)
    )
  }
  commas <- holding(",")
  points <- holding("[.]")
  hundreds <- holding("^[0-9]{3}$")
  # Semicolons suggest a decimal comma, so a point is in doubt among hundreds and in round numbers.
  if (table$separator == ";" && !any(decimal("[.]"))) refuse(points & (hundreds | !holding("[.].*[1-9]$")), "[.]")
  if (!any(commas)) return()
  if (!any(decimal(","))) refuse(commas & hundreds, ",")
  refuse(points & !decimal("[.]"), "[.]")
  refuse(commas & points, ",")
  if (any(points) || (table$separator != ";" && !any(decimal(",")))) refuse(commas & !decimal(","), ",")
}
