- name: a
  description: Its fault is shown in its own file.
  command: [date]
  maxOutput: lots
