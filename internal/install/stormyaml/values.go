package stormyaml

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

const mostAliases = 1000

var (
	yamlTrue  = regexp.MustCompile(`^(yes|Yes|YES|true|True|TRUE|on|On|ON)$`)
	yamlFalse = regexp.MustCompile(`^(no|No|NO|false|False|FALSE|off|Off|OFF)$`)
	yamlInt   = regexp.MustCompile(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|[0-9][0-9_]*)$`)

	errTooManyAliases = fmt.Errorf("the file's lists and maps use aliases more often than the limit of %d times", mostAliases)
)

// expansion writes values out, following aliases within a limit.
type expansion struct{ aliasesLeft int }

func (f *File) readValues() error {
	return f.merge(f.root, &expansion{aliasesLeft: mostAliases})
}

// merge adds a mapping's keys: those under << first, because a key written out wins, and else the last.
func (f *File) merge(mapping *yaml.Node, e *expansion) error {
	for _, merging := range []bool{true, false} {
		for i := 0; i < len(mapping.Content); i += 2 {
			key, value := mapping.Content[i], mapping.Content[i+1]
			if (key.Tag == "!!merge") != merging {
				continue
			}
			text, err := e.text(value)
			switch {
			case err != nil:
				return f.errorAt(key.Line, key.Value+": "+err.Error())
			case merging:
				if err := f.mergeFrom(value, e); err != nil {
					return err
				}
			case yamldoc.Resolved(value).Tag == "!!null":
				delete(f.Values, key.Value)
			default:
				f.Values[key.Value] = text
			}
		}
	}
	return nil
}

func (f *File) mergeFrom(source *yaml.Node, e *expansion) error {
	switch n := yamldoc.Resolved(source); n.Kind {
	case yaml.MappingNode:
		return f.merge(n, e)
	case yaml.SequenceNode:
		for i := len(n.Content) - 1; i >= 0; i-- {
			if err := f.mergeFrom(n.Content[i], e); err != nil {
				return err
			}
		}
		return nil
	default:
		return f.errorAt(source.Line, "<< takes a map or a list of maps")
	}
}

func (e *expansion) text(n *yaml.Node) (string, error) {
	if yamldoc.Resolved(n).Kind == yaml.ScalarNode {
		text, _ := Scalar(yamldoc.Resolved(n))
		return text, nil
	}
	return e.json(n)
}

func (e *expansion) json(n *yaml.Node) (string, error) {
	if n.Kind == yaml.AliasNode {
		if e.aliasesLeft--; e.aliasesLeft < 0 {
			return "", errTooManyAliases
		}
		return e.json(n.Alias)
	}
	if n.Kind == yaml.ScalarNode {
		text, literal := Scalar(n)
		if literal {
			return text, nil
		}
		quoted, err := json.Marshal(text)
		return string(quoted), err
	}
	brackets, separators := "[]", ",,"
	if n.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	var text strings.Builder
	for i, child := range n.Content {
		part, err := e.json(child)
		if err != nil {
			return "", err
		}
		if i > 0 {
			text.WriteByte(separators[i%2])
		}
		text.WriteString(part)
	}
	return brackets[:1] + text.String() + brackets[1:], nil
}

// Scalar applies YAML 1.1, where yes is true and 10_000 a number. Literal means a JSON literal.
func Scalar(n *yaml.Node) (text string, literal bool) {
	if n.Style != 0 {
		return n.Value, false
	}
	switch {
	case n.Tag == "!!null":
		return "null", true
	case yamlTrue.MatchString(n.Value):
		return "true", true
	case yamlFalse.MatchString(n.Value):
		return "false", true
	case yamlInt.MatchString(n.Value):
		if number, err := strconv.ParseInt(strings.ReplaceAll(n.Value, "_", ""), 0, 64); err == nil {
			return strconv.FormatInt(number, 10), true
		}
	}
	return n.Value, false
}
