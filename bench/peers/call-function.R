# Rscript call-function.R FILE FUNCTION JSON
words <- commandArgs(trailingOnly = TRUE)
source(words[1])
cat(jsonlite::toJSON(do.call(words[2], jsonlite::fromJSON(words[3])), auto_unbox = TRUE, digits = NA, na = "null"))
