# R runs this before a script. It prints the warnings that R would keep to itself: those of a statement
# that raises more than ten, and those of a fork. Setting `warn = 1` would do so too, but empty warnings().
if (getRversion() >= "4.0") local(envir = new.env(parent = baseenv()), {
  SHOWN_BY_R <- 10
  first_process <- Sys.getpid()
  held <- character()
  count <- 0
  unfold <- function(warning) {
    if (getOption("warn") != 0) return()
    count <<- count + 1
    is_fork <- Sys.getpid() != first_process
    held <<- c(if (!is_fork) held, paste("Warning:", conditionMessage(warning)))
    if (!is_fork && count <= SHOWN_BY_R) return()
    cat(paste0(held, "\n"), sep = "", file = stderr())
    held <<- character()
  }
  globalCallingHandlers(warning = unfold)
  addTaskCallback(function(...) {
    count <<- 0
    held <<- character()
    TRUE
  })
})
