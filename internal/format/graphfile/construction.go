package graphfile

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

var (
	shellClass = regexp.MustCompile(`Shell(Bolt|Spout)$`)
	scriptWord = regexp.MustCompile(`^(\S*/)?(python[\d.]*|node|ruby|perl|php|bash|sh|Rscript|\S+\.(py|rb|pl|php|sh))$`)
)

// IsShellClass says whether the class only starts a script, as Flux's wrappers do.
func IsShellClass(class string) bool { return shellClass.MatchString(class) }

// construction returns a digest of all that Flux gives to a component's class, which may hold passwords, and whether it names a script.
func construction(v value) (digest string, script bool) {
	var spelled bytes.Buffer
	for _, key := range []string{"constructorArgs", "properties", "configMethods", "factory", "factoryArgs"} {
		if part := v.get(key); part.set() {
			spelled.WriteString(key)
			script = spell(&spelled, part.node) && key == "constructorArgs" || script
		}
	}
	if spelled.Len() == 0 {
		return "", false
	}
	return fmt.Sprintf("%x", sha256.Sum256(spelled.Bytes())), script
}

func spell(out io.Writer, n *yaml.Node) (script bool) {
	n = yamldoc.Resolved(n)
	_, _ = fmt.Fprintf(out, "%q%d", n.Value, len(n.Content))
	for i, child := range n.Content {
		// A command is a list that starts with a script or its interpreter.
		starts := i == 0 && n.Kind == yaml.SequenceNode && scriptWord.MatchString(yamldoc.Resolved(child).Value)
		script = spell(out, child) || starts || script
	}
	return script
}
