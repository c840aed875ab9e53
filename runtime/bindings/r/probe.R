# `doctor` loads this to see that R starts, where it cannot know which function a handler calls.
probe <- function() NULL
