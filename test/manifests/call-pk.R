request <- jsonlite::fromJSON(file("stdin"))
source(request$file)
png(tempfile())
warnings <- list()
reply <- tryCatch(
  withCallingHandlers(
    list(value = do.call(request[["function"]], request$arguments)),
    warning = function(warning) {
      warnings <<- c(warnings, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
  ),
  error = function(error) list(error = conditionMessage(error))
)
cat(jsonlite::toJSON(c(reply, list(warnings = warnings)), auto_unbox = TRUE, na = "null", digits = NA))
