package main

import (
	"os"
	"syscall"
)

// childAttributes keep Ctrl-C from reaching a child before this process is
// done with it, and end the child if this process is killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// terminate asks a child that has childAttributes to end, with all that it started.
func terminate(child *os.Process) error { return syscall.Kill(-child.Pid, syscall.SIGTERM) }
