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

serve_in_process <- function() {
  repeat {
    send("ready")
    request <- read_request()
    if (is.null(request)) end_process(Sys.getpid())
    answer(request)
  }
}

# quit() would remove tempdir(), whose files the server may still want.
end_process <- function(pid) tools::pskill(pid, tools::SIGKILL)
