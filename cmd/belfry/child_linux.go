package main

import "syscall"

// childAttributes keep Ctrl-C from reaching a child before the node has
// drained, and end the child if this process is killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
