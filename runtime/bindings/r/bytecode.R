# Compiling a file's functions often takes longer than running them, and every fork would do it anew.
# So a fork hands the worker what R has compiled, and later forks use that if they define the very same functions.
known_functions <- NULL
sourced_functions <- NULL
compiled_before <- 0

adopt_bytecode <- function() {
  sourced_functions <<- global_functions()
  if (identical(sourced_functions, known_functions)) {
    sourced_functions <<- known_functions
    list2env(known_functions, globalenv())
  }
  compiled_before <<- count_compiled()
}

has_new_bytecode <- function() count_compiled() > compiled_before

global_functions <- function() {
  objects <- as.list(globalenv(), sorted = TRUE)
  objects[vapply(objects, function(x) typeof(x) == "closure" && identical(environment(x), globalenv()), NA)]
}

count_compiled <- function() sum(vapply(sourced_functions, function(f) typeof(.Internal(bodyCode(f))) == "bytecode", NA))
