package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// runStep matches a Dockerfile's RUN, once its lines are joined. The lab's folders stand in for the mounts.
var runStep = regexp.MustCompile(`(?m)^RUN (?:--mount=\S+ +)*(.*)$`)

// BuildImage runs the steps of the shipped Dockerfile as whoever runs the tests, and returns what they print.
// It then makes the conf read-only. From then on, commands are those of the image.
func (l *Lab) BuildImage(ctx context.Context) (printed string, err error) {
	archive, bin := filepath.Dir(filepath.Dir(l.artifacts.Stormvane)), filepath.Join(l.Home, "bin")
	dockerfile, err := os.ReadFile(filepath.Join(archive, "ops", "docker", "Dockerfile"))
	err = errors.Join(err, os.MkdirAll(bin, 0o755))
	if err == nil {
		// Maven has no storm script. Commands only look for where it is.
		err = os.WriteFile(filepath.Join(bin, "storm"), nil, 0o755)
	}
	if err != nil {
		return "", err
	}
	here := strings.NewReplacer("/stormvane/", archive+"/", "/apache-storm/", l.Home+"/", " /sample/", " "+l.Path("sample")+"/")
	for _, step := range runStep.FindAllStringSubmatch(strings.ReplaceAll(string(dockerfile), "\\\n", ""), -1) {
		command := exec.CommandContext(ctx, "sh", "-c", here.Replace(step[1]))
		command.Env, command.Dir = l.imageEnvironment(), l.Home
		output, err := command.CombinedOutput()
		if printed += string(output); err != nil {
			return printed, fmt.Errorf("%s: %w\n%s", step[0], err, output)
		}
	}
	l.artifacts.Stormvane = filepath.Join(bin, "stormvane")
	return printed, errors.Join(os.Chmod(l.ConfFile(), 0o444), os.Lchown(l.ConfFile(), os.Getuid(), -1),
		os.Lchown(filepath.Dir(l.ConfFile()), os.Getuid(), -1))
}

// imageEnvironment has no STORM_HOME.
func (l *Lab) imageEnvironment() []string {
	return []string{"STORM_CONF_DIR=" + filepath.Dir(l.ConfFile()), "PATH=" + os.Getenv("PATH") + ":" + filepath.Join(l.Home, "bin")}
}
