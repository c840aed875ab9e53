# Calls plot_gof as the server does, and prints its value or error, and its warnings, as JSON.
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
pdf(NULL)
warnings <- list()
result <- tryCatch(
  withCallingHandlers(do.call(plot_gof, jsonlite::fromJSON(arguments[2])), warning = function(warning) {
    warnings <<- c(warnings, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }),
  error = function(error) list(error = conditionMessage(error))
)
cat(jsonlite::toJSON(c(result, list(warnings = warnings)), auto_unbox = TRUE))
