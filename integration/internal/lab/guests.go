package lab

import (
	"fmt"
)

// RunJar is `storm jar`.
func (l *Lab) RunJar(jar, class string, args ...string) error {
	output, err := l.java("jar", "", []string{jar}, append([]string{"-Dstorm.jar=" + jar, class}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s failed: %w\n%s", class, err, output)
	}
	return nil
}

// StartBeside starts a JVM that has nothing of Storm's. Its output goes to NAME.out among the logs, and Stop ends it.
func (l *Lab) StartBeside(name string, args ...string) error {
	guest, err := l.start(name, l.plainJava(args...))
	if err == nil {
		l.others = append(l.others, guest)
	}
	return err
}
