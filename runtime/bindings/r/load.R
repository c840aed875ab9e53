# With or without a BOM, in UTF-8 or as R for Windows saved scripts before version 4.2.
read_script <- function(file) {
  lines <- readLines(file, warn = FALSE, encoding = "UTF-8")
  if (!all(validUTF8(lines))) lines <- iconv(lines, "CP1252", "UTF-8", sub = "byte")
  if (length(lines) > 0 && startsWith(lines[1], "\ufeff")) lines[1] <- substring(lines[1], 2)
  lines
}

parse_tool_file <- function() {
  if (file.access(setup$file, 4) != 0) fail("The R file %s does not exist or cannot be read.", setup$file)
  parse(text = read_script(setup$file), srcfile = setup$file, keep.source = FALSE, encoding = "UTF-8")
}

attach_declared_packages <- function() {
  for (package in setup$packages) {
    if (length(find.package(package, quiet = TRUE)) == 0) {
      fail(
        'The R package "%s" is not installed. Run install.packages("%s"). R looked in: %s.',
        package, package, paste(.libPaths(), collapse = ", ")
      )
    }
    library(package, character.only = TRUE)
  }
}

# Loads what the file's top-level library() calls name, and leaves attaching to those calls, so that
# packages mask each other in the file's own order. Any fault is reported when a call sources the file.
preload_file_packages <- function() {
  for (statement in tryCatch(parse_tool_file(), error = function(error) NULL)) {
    # What follows may depend on these, and could load another version or with other settings.
    if (any(c(".libPaths", "lib.loc", "Sys.setenv", "renv") %in% c(all.names(statement), names(statement)))) break
    for (package in packages_named_by(statement)) try(loadNamespace(package), silent = TRUE)
  }
}

packages_named_by <- function(statement) {
  if (!is.call(statement) || !is.name(statement[[1]]) || length(statement) < 2) return(NULL)
  switch(as.character(statement[[1]]),
    library = ,
    require = if (!is.call(statement[[2]]) && is.null(statement$character.only)) as.character(statement[[2]]),
    "{" = ,
    suppressPackageStartupMessages = ,
    suppressMessages = unlist(lapply(as.list(statement)[-1], packages_named_by))
  )
}

# A name that only base R defines, such as `summary`, must not stand in for a function that the file lacks.
find_function <- function(name) {
  for (place in c(".GlobalEnv", sprintf("package:%s", setup$packages))) {
    found <- get0(name, as.environment(place), mode = "function", inherits = FALSE)
    if (!is.null(found)) return(found)
  }
  defined <- names(Filter(is.function, as.list(globalenv(), sorted = TRUE)))
  fail('%s defines no function "%s". Its functions: %s.', setup$file, name, listed(defined))
}

listed <- function(names) if (length(names) > 0) paste(names, collapse = ", ") else "none"
