devices_opened <- 0

# R's default device. Each page becomes a file that the server returns as an image.
open_plot_device <- function(...) {
  devices_opened <<- devices_opened + 1
  pages <- file.path(gsub("%", "%%", exchange_folder(), fixed = TRUE), paste0("plot-", devices_opened, "-%d.png"))
  # The native devices of macOS do not survive a fork.
  type <- if (capabilities("cairo")) "cairo" else getOption("bitmapType")
  grDevices::png(pages, width = 1080, height = 720, res = 130, type = type)
}

is_plot <- function(x) inherits(x, c("ggplot", "trellis", "recordedplot", "grob"))

draw <- function(plot) {
  if (!inherits(plot, "grob")) return(print(plot))
  grid::grid.newpage()
  grid::grid.draw(plot)
}

close_devices <- function() {
  if (length(.Devices) > 1) grDevices::graphics.off()
}
