# The four standard goodness-of-fit panels from NONMEM's table files.

caution <- function(...) warning(..., call. = FALSE)

# One table file as a data frame, or NULL where it cannot be used. Headers may repeat, and so may columns.
read_nonmem_table <- function(path, records) {
  name <- basename(path)
  lines <- readLines(path, warn = FALSE, skipNul = TRUE)
  lines <- trimws(gsub("^\xef\xbb\xbf|[,;\"\032]", " ", lines, useBytes = TRUE))
  lines <- lines[nzchar(lines) & !startsWith(lines, "TABLE NO.")]
  is_header <- grepl("^[A-Za-z]", lines) & !grepl("^(NaN|Inf)", lines)
  if (!any(is_header) || all(is_header)) {
    caution(name, " has no column names or no rows, and is left out.")
    return(NULL)
  }
  header <- lines[max(which(is_header))]
  if (length(unique(lines[is_header])) > 1) {
    caution(name, " holds different tables. Only the last is used.")
    lines <- lines[seq(match(header, lines), length(lines))]
  }
  columns <- toupper(strsplit(header, "[[:space:]]+")[[1]])
  # Fortran drops the E before an exponent of three digits.
  rows <- gsub("([0-9])([+-][0-9]{3})\\b", "\\1E\\2", lines[lines != header], perl = TRUE)
  fields <- strsplit(rows, "[[:space:]]+", perl = TRUE)
  if (any(lengths(fields) != length(columns)) || (!is.null(records) && length(rows) < records)) {
    caution(name, " is cut short or lacks some of the run's records, and is left out.")
    return(NULL)
  }
  if (!is.null(records) && length(rows) > records) {
    if (length(rows) %% records != 0) {
      caution(name, " has ", length(rows), " rows, but the run has ", records, " records. It is left out.")
      return(NULL)
    }
    caution(name, " holds several subproblems. Only the last is used.")
    fields <- utils::tail(fields, records)
  }
  values <- suppressWarnings(as.numeric(unlist(fields)))
  table <- as.data.frame(matrix(values, ncol = length(columns), byrow = TRUE))
  stats::setNames(table, columns)
}

join_tables <- function(paths, records) {
  tables <- Filter(Negate(is.null), lapply(paths, read_nonmem_table, records))
  if (length(tables) == 0) stop("None of the run's tables can be used.", call. = FALSE)
  if (length(unique(vapply(tables, nrow, 0L))) > 1) {
    stop("The run's tables differ in length, so their rows cannot be matched.", call. = FALSE)
  }
  joined <- do.call(cbind, tables)
  joined[!duplicated(names(joined))]
}

# Without MDV the tables give only hints. Of those, the first that gives NONMEM's own count is taken.
is_observation <- function(data, dv, amt, count) {
  if ("MDV" %in% names(data)) return(data[["MDV"]] %in% 0)
  present <- function(...) data[intersect(c(...), names(data))]
  any_value <- function(columns) length(columns) == 0 | rowSums(columns != 0, na.rm = TRUE) > 0
  no_event <- rowSums(present("EVID", amt) != 0, na.rm = TRUE) == 0
  # NONMEM prints zero for every residual of a row that is no observation, but also of a censored one.
  residuals <- present("RES", "WRES", "CWRES")
  guesses <- list(no_event, no_event & any_value(residuals), no_event & any_value(present(dv)))
  agreeing <- Find(function(guess) isTRUE(sum(guess) == count), guesses)
  if (!is.null(agreeing)) return(agreeing)
  guess <- guesses[[if (length(residuals) > 0) 2 else 3]]
  caution(
    "The tables have no MDV, so the observations are a guess: ", sum(guess), " rows",
    if (!is.null(count)) paste(", where NONMEM counts", count), ". Add MDV to $TABLE."
  )
  guess
}

# Draws y against x, with the line of identity or of zero. Returns whether it could.
draw_panel <- function(data, x, y, identity) {
  title <- paste(y, "vs", x)
  absent <- setdiff(c(x, y), names(data))
  usable <- if (length(absent) == 0) is.finite(data[[x]]) & is.finite(data[[y]]) else FALSE
  if (!any(usable)) {
    reason <- paste("The tables have no", if (length(absent) > 0) paste(absent, collapse = " or ") else "numbers")
    caution(reason, ", so the panel ", title, " is empty.")
    plot.new()
    title(main = title)
    text(0.5, 0.5, reason, col = "grey40")
    return(FALSE)
  }
  if (!all(usable)) caution(sum(!usable), " observations without a number are left out of ", title, ".")
  xs <- data[[x]][usable]
  ys <- data[[y]][usable]
  plot(
    xs, ys,
    xlim = if (identity) range(xs, ys) else range(xs),
    ylim = if (identity) range(xs, ys) else c(-1, 1) * max(abs(ys), 3),
    xlab = x, ylab = y, main = title, pch = 16, cex = 0.7, col = grDevices::adjustcolor("#1f4e79", 0.4)
  )
  if (identity) abline(0, 1) else abline(h = c(-2, 0, 2), lty = c(3, 1, 3))
  if (length(unique(xs)) > 3) lines(stats::lowess(xs, ys), col = "#d55e00", lwd = 2)
  TRUE
}

# `dv`, `time` and `amt` are the tables' labels for those items; `records` and `observations` are the listing's counts.
plot_gof <- function(tables, dv, time, amt, records = NULL, observations = NULL) {
  data <- join_tables(unlist(tables), records)
  first_of <- function(...) c(intersect(c(...), names(data)), ...)[1]
  dv <- first_of(dv, "DV")
  time <- first_of(time, "TIME", "TAD")
  pred <- first_of("PRED", "PREDI", "CPRED", "CPREDI", "EPRED")
  ipred <- first_of("IPRED", "IPRE", "CIPRED", "CIPREDI")
  residual <- first_of("CWRES", "CWRESI", "WRES")
  if (!any(c(dv, residual) %in% names(data))) {
    stop("The tables have neither DV nor CWRES. Add DV, PRED, IPRED, CWRES and TIME to $TABLE.", call. = FALSE)
  }
  if (residual == "WRES") caution("The tables have no CWRES. WRES is shown, which misleads unless the method is FO.")
  observed <- data[is_observation(data, dv, first_of(amt, "AMT"), observations), , drop = FALSE]
  if (nrow(observed) == 0) stop("The tables hold no observations.", call. = FALSE)

  old <- par(mfrow = c(2, 2), mar = c(4, 4.5, 2.5, 1), mgp = c(2.7, 0.7, 0), las = 1)
  on.exit(par(old))
  xs <- c(pred, ipred, pred, time)
  ys <- c(dv, dv, residual, residual)
  drawn <- mapply(draw_panel, xs, ys, c(TRUE, TRUE, FALSE, FALSE), MoreArgs = list(data = observed))
  list(observations = nrow(observed), rows_left_out = nrow(data) - nrow(observed), panels = as.list(paste(ys, "vs", xs)[drawn]))
}
