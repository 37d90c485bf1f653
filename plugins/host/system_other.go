//go:build !linux

package host

import (
	"os"
	"syscall"
)

func memoryFile(string) *os.File { return nil }

func dieWithThread(*syscall.SysProcAttr) {}

func killFirstForMemory(int) {}
