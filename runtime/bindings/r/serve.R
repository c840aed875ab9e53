serve <- function() {
  options(device = open_plot_device)
  tryCatch(reporting(start_up()), error = function(error) {
    send_text("error", conditionMessage(error))
    quit(status = 1)
  })
  sources <- c(setup$file, file.path(setup$dir, c(".Rprofile", ".Renviron", "renv.lock")), .libPaths())
  send("started", sprintf('{"tempdir":%s,"sources":[%s]}', json_strings(tempdir()), paste(json_strings(sources), collapse = ",")))
  if (setup$mode == "fork") serve_in_forks() else serve_in_process()
}

start_up <- function() {
  # A seed that the profile set and nothing has drawn from is meant for every call. Any other is not.
  seed <- globalenv()$.Random.seed
  attach_declared_packages()
  if (setup$mode != "once") preload_file_packages()
  if (setup$mode == "fork") warm_up()
  if (identical(seed[2], 624L)) {
    assign(".Random.seed", seed, globalenv())
  } else if (exists(".Random.seed", globalenv())) {
    rm(".Random.seed", envir = globalenv())
  }
}

# R reads each function from disk at its first use. What is read here, no fork has to read again.
warm_up <- function() {
  for (package in c("base", "compiler", "jsonlite", "parallel", setup$packages)) {
    eapply(asNamespace(package), is.function, all.names = TRUE)
  }
  compiler::cmpfun(close_connections)
  tools::pskill
  gc()
}

serve_in_process <- function() {
  repeat {
    send("ready")
    request <- read_request()
    if (is.null(request)) end_process(Sys.getpid())
    answer(request)
  }
}

# Each fork is made ahead of its call and reads the request itself, so this process never holds a call's data.
serve_in_forks <- function() {
  worker <- Sys.getpid()
  requests <- file("stdin", "rb")
  repeat {
    fork <- parallel:::mcfork()
    if (inherits(fork, "masterProcess")) serve_as_fork(requests, worker)
    # This returns when the fork's pipe closes. A process that the call left running holds it open,
    # and the server then replaces the whole worker.
    parallel:::readChild(fork)
    send("ended")
  }
}

serve_as_fork <- function(requests, worker) {
  on.exit(end_process(Sys.getpid()))
  # Whatever reads stdin gets an end of file at once. A new file takes the lowest free number.
  parallel:::closeFD(0L)
  nothing <- file("/dev/null", "rb", raw = TRUE)
  send("ready")
  request <- read_request(requests)
  if (is.null(request)) end_process(worker) else answer(request)
}

# quit() would remove tempdir(), whose files the server may still want.
end_process <- function(pid) tools::pskill(pid, tools::SIGKILL)
