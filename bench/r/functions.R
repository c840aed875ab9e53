add <- function(a, b) list(sum = a + b)

rows <- function(count) data.frame(id = seq_len(count), conc = sqrt(seq_len(count)))
