package supervised

import "golang.org/x/sys/unix"

// dieWithParent covers what standard input cannot: a frozen process never sees it close.
func dieWithParent() {
	_ = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
}
