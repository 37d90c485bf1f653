// Package command runs the admin's commands that release and wake a host.
package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
)

// plainHost matters because a supervisor chooses its own name, which a program must not take for an option or a path.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9][\w.:-]*$`)

// For puts the host into the arguments.
func For(template []string, host string) ([]string, error) {
	if len(template) == 0 {
		return nil, errors.New("it is no longer set")
	}
	if !plainHost.MatchString(host) {
		return nil, fmt.Errorf("%.80q is no host name to pass to a program", host)
	}
	words := []string{template[0]}
	for _, word := range template[1:] {
		words = append(words, strings.ReplaceAll(word, settings.HostMark, host))
	}
	return words, nil
}

// Run uses no shell. When the time is up, it kills the program with its children.
// The error goes to logs and into the record, so it has none of the words or the output: either may hold a password.
func Run(ctx context.Context, words []string, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	err := command.Run()
	var unstarted *exec.Error
	var unopened *fs.PathError
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it did not end in %s", timeout)
	case errors.As(err, &unstarted):
		return fmt.Errorf("its program cannot be started: %w", unstarted.Err)
	case errors.As(err, &unopened):
		return fmt.Errorf("its program cannot be started: %w", unopened.Err)
	default:
		return err
	}
}
