# Compiling a file's functions often takes longer than running them, and every fork would do it anew.
# So a fork hands the worker what R has compiled, and later forks use that if they define the very same functions.
known_functions <- NULL
sourced_functions <- NULL
compiled_before <- 0

adopt_bytecode <- function() {
  objects <- as.list(globalenv(), sorted = TRUE)
  sourced_functions <<- objects[vapply(objects, is_global_function, NA)]
  if (identical(sourced_functions, known_functions)) {
    sourced_functions <<- known_functions
    list2env(known_functions, globalenv())
  }
  compiled_before <<- count_compiled()
}

hand_over_bytecode <- function() {
  if (!is.null(sourced_functions) && count_compiled() > compiled_before) parallel:::sendMaster(sourced_functions, FALSE)
}

is_global_function <- function(x) typeof(x) == "closure" && identical(environment(x), globalenv())

count_compiled <- function() sum(vapply(sourced_functions, function(f) typeof(.Internal(bodyCode(f))) == "bytecode", NA))
