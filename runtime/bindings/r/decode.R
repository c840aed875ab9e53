# Builds the R value that a node describes. The server has chosen each type by the input schema.
decode <- function(node) {
  values <- node$values
  decoded <- switch(node$type,
    null = return(NULL),
    list = lapply(values, decode),
    frame = structure(lapply(values, decode), class = "data.frame", row.names = .set_row_names(node$rows)),
    {
      values[lengths(values) == 0] <- NA
      as.vector(unlist(values), node$type)
    }
  )
  if (!is.null(node$names)) names(decoded) <- as.character(node$names)
  decoded
}
