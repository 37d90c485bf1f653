package profiler

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/nimbusclient"
)

// Program is a topology as `storm jar` is given it.
type Program struct {
	Jar, Main string
	Args      []string
}

// Capture runs the program with Storm's libraries, and takes the topology that it would submit.
func Capture(ctx context.Context, program Program, home stormhome.Home, helperJar string) (Subject, error) {
	code, err := program.fingerprint()
	if err != nil {
		return Subject{}, err
	}
	folder, err := os.MkdirTemp("", "stormvane-")
	if err != nil {
		return Subject{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	java := "java"
	if javaHome := os.Getenv("JAVA_HOME"); javaHome != "" {
		java = filepath.Join(javaHome, "bin", "java")
	}
	classpath := append(home.WorkerClasspath(), program.Jar, helperJar)
	output, err := exec.CommandContext(ctx, java, append([]string{
		"-cp", strings.Join(classpath, string(filepath.ListSeparator)), "-Dstorm.home=" + home.Dir, "-Dstorm.conf.file=" + home.ConfFile,
		"-Dstorm.jar=" + program.Jar, "io.stormvane.internal.profile.Capture", folder, program.Main,
	}, program.Args...)...).CombinedOutput()
	name, errName := os.ReadFile(filepath.Join(folder, "name"))
	settings, errSettings := os.ReadFile(filepath.Join(folder, "conf"))
	graph, errGraph := os.ReadFile(filepath.Join(folder, "graph"))
	switch {
	case err != nil && !errors.As(err, new(*exec.ExitError)):
		return Subject{}, fmt.Errorf("cannot run Java: %w", err)
	case errors.Join(errName, errSettings, errGraph) != nil:
		return Subject{}, fmt.Errorf("%s submitted no topology. It printed:\n%s", program.Main, withoutFrames(output))
	}
	draft, err := nimbusclient.NewDraft(ctx, graph, settings, program.Jar)
	return Subject{Draft: draft, Name: string(name), Code: code}, err
}

func (p Program) fingerprint() (string, error) {
	archive, err := zip.OpenReader(p.Jar)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read as a jar: %w", p.Jar, err)
	}
	defer func() { _ = archive.Close() }()
	hash := sha256.New()
	for _, entry := range archive.File {
		_, _ = io.WriteString(hash, fmt.Sprint(entry.Name, entry.CRC32))
	}
	return fmt.Sprintf("%x %q %q", hash.Sum(nil), p.Main, p.Args), nil
}

// withoutFrames is the end of a JVM's output, without the stack traces that would bury its causes.
func withoutFrames(output []byte) string {
	const mostLines = 15
	var lines []string
	for line := range strings.Lines(string(output)) {
		if !strings.HasPrefix(line, "\t") {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines[max(0, len(lines)-mostLines):], ""))
}
