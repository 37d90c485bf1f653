package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/proc"
)

// warmUp runs the entry until the JIT has nothing more to do, and then stops its workers. A saturated
// worker gets several times faster meanwhile. Its compilers get priority, as they would need minutes otherwise.
func (e *entry) warmUp() error {
	if err := e.awaitCompilers(3, 2*time.Second); err != nil {
		return err
	}
	return e.signal(syscall.SIGSTOP)
}

// awaitCompilers returns once they have been quiet for so many windows in a row.
func (e *entry) awaitCompilers(quietWindows int, window time.Duration) error {
	// quietShare is of one core.
	const quietShare, longestPerWorker = 0.1, 90 * time.Second
	longest := time.Duration(max(2, len(e.pids))) * longestPerWorker
	began, compiling := time.Now(), e.tendCompilers(-20)
	for quiet := 0; quiet < quietWindows; {
		before, rate := compiling, e.measure(window)
		if compiling = e.tendCompilers(-20); rate > 0 && (compiling-before).Seconds() < quietShare*window.Seconds() {
			quiet++
		} else {
			quiet = 0
		}
		if time.Since(began) > longest {
			return fmt.Errorf("after %v it acks %.0f tuples a second, and is not warm", longest, rate)
		}
	}
	e.tendCompilers(0)
	return nil
}

// tendCompilers sets the niceness of the workers' compiler threads, and returns the CPU time that they have used.
func (e *entry) tendCompilers(niceness int) time.Duration {
	return e.threadTime("CompilerThre", func(id int) { _ = syscall.Setpriority(syscall.PRIO_PROCESS, id, niceness) })
}

// threadTime is the CPU time of the workers' threads whose names hold the text. It passes each to visit, if that is not nil.
func (e *entry) threadTime(text string, visit func(id int)) (used time.Duration) {
	for _, pid := range e.pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
		for _, thread := range threads {
			if name, _ := os.ReadFile(thread + "/comm"); !strings.Contains(string(name), text) {
				continue
			}
			id, _ := strconv.Atoi(filepath.Base(thread))
			if visit != nil {
				visit(id)
			}
			used += proc.ThreadCPUTime(pid, id)
		}
	}
	return used
}
