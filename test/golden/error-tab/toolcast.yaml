name: tab
tools:
	- name: a
