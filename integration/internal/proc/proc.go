// Package proc reads Linux's process table.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// stat returns the fields of /proc/PID/stat that follow the name: state, parent, and so on.
func stat(pid int) []string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:]))
}

// Alive is false for a process that has ended, even if nobody has reaped it yet.
func Alive(pid int) bool {
	fields := stat(pid)
	return len(fields) > 0 && fields[0] != "Z"
}

// Children lists a process's children, ended ones included.
func Children(parent int) []int {
	entries, _ := os.ReadDir("/proc")
	var children []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if fields := stat(pid); len(fields) > 1 && fields[1] == strconv.Itoa(parent) {
				children = append(children, pid)
			}
		}
	}
	return children
}
