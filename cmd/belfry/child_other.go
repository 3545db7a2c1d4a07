//go:build !linux

package main

import (
	"os"
	"syscall"
)

func childAttributes() *syscall.SysProcAttr { return nil }

// terminate asks a child to end. Windows has no way to ask, so there WaitDelay kills it.
func terminate(child *os.Process) error { return child.Signal(syscall.SIGTERM) }
