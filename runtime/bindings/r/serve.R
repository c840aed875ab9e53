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
  if (identical(seed[2], 624L)) {
    assign(".Random.seed", seed, globalenv())
  } else if (exists(".Random.seed", globalenv())) {
    rm(".Random.seed", envir = globalenv())
  }
}

is_warm <- FALSE

# R reads each function from disk at its first use. What is read here, no fork has to read again.
# It takes a while, so a worker that a call is waiting for does it after that call.
warm_up <- function() {
  for (package in c("base", "compiler", "jsonlite", "parallel", setup$packages)) {
    eapply(asNamespace(package), is.function, all.names = TRUE)
  }
  compiler::cmpfun(close_connections)
  rehearse()
  gc()
  is_warm <<- TRUE
}

serve_in_process <- function() {
  repeat {
    send("ready")
    request <- read_request()
    if (is.null(request)) end_process(Sys.getpid())
    answer(request)
  }
}

# A fork reads its request itself, so this process never holds a call's data.
# The next one is made while it runs, so that no call waits for forking.
serve_in_forks <- function() {
  worker <- Sys.getpid()
  requests <- file("stdin", "rb")
  # Where the sandbox shows its own processes alone, a leftover one is seen even if it has closed the pipe.
  first <- list_processes()
  has_own_namespace <- length(first) %in% 1:3
  own <- NULL
  make_fork <- function() {
    fork <- parallel:::mcfork()
    if (inherits(fork, "masterProcess")) serve_as_fork(requests, worker, fork$fd[1])
    if (has_own_namespace) own <<- c(fork$pid, own[seq_len(min(length(own), 100))])
    fork
  }
  # This ends nothing, and loads what each fork needs in order to end.
  end_process(integer())
  if (setup$isAhead) warm_up()
  spare <- make_fork()
  repeat {
    fork <- spare
    parallel:::sendChildStdin(fork, "\n")
    spare <- make_fork()
    # This ends when the fork's pipe closes. A process that the call left running holds it open,
    # and the server then replaces the whole worker.
    compiled <- NULL
    while (is.raw(handed <- parallel:::readChild(fork))) compiled <- handed
    if (has_own_namespace && !all(list_processes() %in% c(first, own))) end_process(worker)
    send("ended")
    if (!is_warm || !is.null(compiled)) {
      if (!is.null(compiled)) known_functions <<- unserialize(compiled)
      if (!is_warm) warm_up()
      end_process(spare$pid)
      parallel:::readChild(spare)
      spare <- make_fork()
    }
  }
}

serve_as_fork <- function(requests, worker, pipe) {
  on.exit(end_process(Sys.getpid()))
  rehearse()
  if (is.null(read_line())) return()
  # Whatever reads stdin gets an end of file at once. A new file takes the lowest free number.
  parallel:::closeFD(0L)
  nothing <- file("/dev/null", "rb", raw = TRUE)
  send("ready")
  request <- read_request(requests)
  if (is.null(request)) end_process(worker) else answer(request)
  hand_over_bytecode()
  # Ending takes a few milliseconds, and the worker need not wait for that.
  parallel:::closeFD(pipe)
}

# A fork copies each page of memory that it first touches. This does much of that before the call.
rehearse <- function() {
  arguments <- decode(jsonlite::parse_json('{"type":"list","names":["x"],"values":[{"type":"double","values":[1]}]}'))
  tryCatch(reporting(encode(call_exactly("identity", identity, arguments))), error = identity)
  tryCatch(parse_tool_file(), condition = identity)
}

list_processes <- function() strtoi(list.files("/proc", "^[0-9]"), 10L)

# quit() would remove tempdir(), whose files the server may still want.
end_process <- function(pid) tools::pskill(pid, tools::SIGKILL)
