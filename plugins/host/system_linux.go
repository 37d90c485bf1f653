package host

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// memoryFile is nil where the system will not run one.
func memoryFile(name string) *os.File {
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(descriptor), name)
	if unix.Access(descriptorPath(descriptor), unix.X_OK) != nil {
		_ = file.Close()
		return nil
	}
	return file
}

// dieWithThread ends the process with the thread that starts it, even if it is frozen.
func dieWithThread(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// killFirstForMemory makes the kernel choose the process before Nimbus when memory runs out.
func killFirstForMemory(pid int) {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}
