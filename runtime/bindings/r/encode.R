# Describes an R value as JSON, with its types and names. The server shapes that by the output schema.
# jsonlite's writer is not used, since it rounds doubles and guesses at shapes.
encode <- function(x) {
  if (is.null(x)) return('{"type":"null"}')
  if (is.object(x) || !is.null(dim(x))) return(encode_special(x))
  switch(typeof(x),
    double = node("double", json_doubles(x), names(x)),
    integer = node("integer", with_nulls(as.character(x), x), names(x)),
    logical = node("logical", with_nulls(c("false", "true")[x + 1L], x), names(x)),
    character = encode_text(x),
    list = node("list", vapply(x, encode, "", USE.NAMES = FALSE), names(x)),
    opaque(x)
  )
}

# sapply(), unlist() and rbind() strip the class from what try() gives, and leave only its form.
encode_text <- function(x, failures = x[which((startsWith(x, "Error in ") | startsWith(x, "Error : ")) & endsWith(x, "\n"))]) {
  for (text in unique(failures)) warning("A part of the result is a failure that was caught: ", trimws(as_utf8(text)))
  node("character", json_strings(checked_text(x)), names(x))
}

# The message of what try() or tryCatch() gave in place of a value. Else NULL.
caught_message <- function(x) {
  if (inherits(x, "try-error")) as.vector(x)[1] else if (inherits(x, "condition")) conditionMessage(x)
}

# What these classes store is what they mean.
PLAIN_CLASSES <- c("table", "by", "noquote", "logLik", "labelled", "haven_labelled", "matrix", "array", "numeric", "integer")

encode_special <- function(x) {
  if (is_plot(x)) {
    draw(x)
    return('{"type":"plot"}')
  }
  if (is.data.frame(x)) return(encode_frame(x))
  if (inherits(x, "AsIs")) {
    oldClass(x) <- setdiff(oldClass(x), "AsIs")
    return(flagged(encode(x), "isArray"))
  }
  caught <- caught_message(x)
  if (!is.null(caught)) return(encode_text(caught, caught))
  # These store a transform or a part of the matrix that they stand for.
  if (inherits(x, c("pdMat", "dist", "ftable"))) return(encode(as.matrix(x)))
  if (isS4(x) && !is.atomic(x) && !is.null(dim(x))) return(opaque(x))
  if (inherits(x, "mts")) warning("The times of a time series are left out. Put them in a column to keep them.")
  if (length(dim(x)) > 1) return(flagged(encode(slices(x)), "isMatrix"))
  if (inherits(x, c("factor", "numeric_version"))) return(encode(named_as(as.character(x), x)))
  if (inherits(x, "Date")) return(encode(named_as(with_whole_year(format(x, "%Y-%m-%d")), x)))
  if (inherits(x, "POSIXt")) return(encode(named_as(iso_times(as.POSIXct(x)), x)))
  if (inherits(x, "integer64")) return(node("integer64", json_strings(as.character(x)), names(x)))
  if (inherits(x, c("difftime", "units"))) {
    unit <- paste0(',"unit":', json_strings(as.character(units(x))))
    return(node("double", json_doubles(as.double(unclass(x))), names(x), unit))
  }
  if (isS4(x) || !(is.atomic(x) || is.list(x)) || is_model(x)) return(opaque(x))
  plain <- unclass(x)
  attributes(plain) <- list(names = attr(plain, "names") %||% attr(plain, "dimnames")[[1]])
  if (!is.numeric(plain) || !is.object(x) || inherits(x, PLAIN_CLASSES)) return(encode(plain))
  flagged(encode(plain), "lostClass", json_strings(make.names(class(x)[1])))
}

encode_frame <- function(x) {
  columns <- vapply(unclass(x), encode, "", USE.NAMES = FALSE)
  node("frame", columns, names(x), paste0(',"rows":', nrow(x), if (has_own_row_names(x)) ',"hasRowNames":true'))
}

# Row names that say something, such as the ids of ranef(): neither the rows' numbers nor the values of
# a column, to which rbind() may have added a number. Beside a column that labels the rows, numbers are old row numbers.
has_own_row_names <- function(x) {
  labels <- .row_names_info(x, 0L)
  if (!is.character(labels)) return(FALSE)
  has_label_column <- any(vapply(unclass(x), function(column) is.factor(column) || is.character(column), NA)) ||
    any(grepl("^(id|subj.*|usubjid)$", names(x), ignore.case = TRUE))
  stems <- sub("[.][0-9]+$", "", labels)
  has_repeated_rows <- anyDuplicated(stems) > 0 && all(stems %in% labels)
  if ((has_label_column || has_repeated_rows) && all(grepl("^[0-9.]+$", labels))) return(FALSE)
  is_copied <- function(column) {
    is.atomic(column) && length(column) == length(labels) && isTRUE(all(labels == as.character(column) | stems == as.character(column)))
  }
  !identical(labels, as.character(seq_along(labels))) && !any(vapply(unclass(x), is_copied, NA))
}

# A fit holds its call, formula or environment, and is of no use as data. nlme's parts store transformed values.
is_model <- function(x) {
  inherits(x, c("varFunc", "corStruct")) ||
    is.list(x) && any(vapply(unclass(x), function(part) is.language(part) || is.function(part) || is.environment(part), NA))
}

# The rows of a matrix, or the like of an array, with the names of its dimensions.
slices <- function(x) {
  extents <- dim(x)
  labels <- lapply(seq_along(extents), function(at) if (any(nzchar(dimnames(x)[[at]]))) dimnames(x)[[at]])
  dim(x) <- NULL
  offsets <- (seq_len(prod(extents[-1])) - 1) * extents[1]
  rows <- lapply(seq_len(extents[1]), function(row) {
    cells <- x[offsets + row]
    if (length(extents) > 2) return(structure(cells, dim = extents[-1], dimnames = labels[-1]))
    I(structure(cells, names = labels[[2]]))
  })
  structure(rows, names = labels[[1]])
}

# To the microsecond, which is as fine as a double holds today's times. R's own %OS6 cuts and does not round.
iso_times <- function(x) {
  seconds <- floor(as.double(x))
  micros <- round((as.double(x) - seconds) * 1e6)
  clock <- with_whole_year(format(.POSIXct(seconds + micros %/% 1e6, "UTC"), "%Y-%m-%dT%H:%M:%S"))
  fraction <- sub("[.]?0*$", "", sprintf(".%06.0f", micros %% 1e6))
  replace(sprintf("%s%sZ", clock, fraction), !is.finite(seconds), NA)
}

# R writes the year 24, which comes of reading 24 with %Y, so that it passes for 2024.
with_whole_year <- function(text) sub("^0*([0-9]{4}-)", "\\1", sub("^([0-9]{1,3}-)", "000\\1", text))

node <- function(type, values, names, more = NULL) {
  paste0(
    '{"type":"', type, '","values":[', paste(values, collapse = ","), "]",
    if (!is.null(names)) paste0(',"names":[', paste(json_strings(replace(checked_text(names), is.na(names), "NA")), collapse = ","), "]"),
    more, "}"
  )
}

flagged <- function(json, flag, value = "true") sub("{", sprintf('{"%s":%s,', flag, value), json, fixed = TRUE)

opaque <- function(x) paste0('{"type":"opaque","class":', json_strings(class(x)[1]), "}")

named_as <- function(values, x) structure(values, names = names(x))

with_nulls <- function(json, x) replace(json, is.na(x), "null")

# 17 digits name a double exactly. NaN and the infinities go as strings.
json_doubles <- function(x) {
  json <- sprintf("%.17g", x)
  odd <- !is.finite(x)
  if (any(odd)) json[odd] <- ifelse(json[odd] == "NA", "null", paste0('"', json[odd], '"'))
  json
}

json_strings <- function(x) {
  json <- x
  special <- grepl('["\\\\\001-\037]', x, perl = TRUE, useBytes = TRUE)
  if (any(special)) {
    escaped <- gsub('(["\\\\])', "\\\\\\1", x[special], perl = TRUE)
    bytes <- as.integer(charToRaw(paste(escaped, collapse = "")))
    for (code in unique(bytes[bytes < 32])) escaped <- gsub(intToUtf8(code), sprintf("\\u%04x", code), escaped, fixed = TRUE)
    json[special] <- escaped
  }
  with_nulls(sprintf('"%s"', json), x)
}

checked_text <- function(x) {
  if (!all(validUTF8(x) | Encoding(x) == "latin1")) {
    warning('Some text is not UTF-8, and its other bytes are shown as <xx>. Read its file with fileEncoding = "latin1" or the like.')
  }
  as_utf8(x)
}

as_utf8 <- function(x) {
  latin <- Encoding(x) == "latin1"
  x[latin] <- enc2utf8(x[latin])
  iconv(x, "UTF-8", "UTF-8", sub = "byte")
}

`%||%` <- function(x, fallback) if (is.null(x)) fallback else x
