package profiler

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/nimbusclient"
)

// mostSampleBytes leaves room for the rest of the topology in the 1 MiB that Nimbus accepts in a request by default.
const mostSampleBytes = 600 << 10

// mostSampleMB bounds the file, of which only the start is used.
const mostSampleMB = 64

// Feeds turns a file of tuples, one JSON object a line, into the arguments of the spouts that replay them.
// A tuple goes on each source whose fields it has. Cut means that only the first of them fit.
func Feeds(name string, content []byte, sources []nimbusclient.Source) (feeds map[string]string, cut bool, err error) {
	text, err := input.Text(name, content)
	if err != nil {
		return nil, false, err
	}
	lines, size, number := map[string][]string{}, 0, 0
	for line := range bytes.Lines(text) {
		number++
		if cut = size > mostSampleBytes; cut {
			break
		} else if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		values, err := parseTuple(line)
		fits := false
		for _, source := range sources {
			if words, ok := wordsFor(source, values); ok && err == nil {
				lines[source.Component], size, fits = append(lines[source.Component], words), size+len(words), true
			}
		}
		if err == nil && !fits {
			err = fmt.Errorf("the tuple has the fields of none of the bolt's inputs:%s", describe(sources))
		}
		if err != nil {
			return nil, false, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if len(lines) == 0 {
		return nil, false, fmt.Errorf("%s has no tuple", name)
	}
	feeds = map[string]string{}
	for id := range lines {
		feeds[id] = strings.Join(lines[id], "\n")
	}
	return feeds, cut, nil
}

func describe(sources []nimbusclient.Source) (text string) {
	for _, s := range sources {
		text += fmt.Sprintf(" %s emits %s.", s.Component, strings.Join(s.Fields, ", "))
	}
	return text
}

func wordsFor(source nimbusclient.Source, values map[string]string) (string, bool) {
	words := []string{word("string", source.Stream)}
	for _, field := range source.Fields {
		if values[field] == "" {
			return "", false
		}
		words = append(words, values[field])
	}
	return strings.Join(words, " "), true
}

func word(kind, text string) string {
	return kind + ":" + base64.StdEncoding.EncodeToString([]byte(text))
}

// parseTuple has each value as the spout's class reads it. A key such as "size:int" chooses the Java type.
func parseTuple(line []byte) (map[string]string, error) {
	if len(line) > mostSampleBytes {
		return nil, fmt.Errorf("the line is beyond the limit of %d KB", mostSampleBytes>>10)
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(line, &object) != nil {
		return nil, errors.New(`the line is not a JSON object such as {"word": "storm"}`)
	}
	values := map[string]string{}
	for key, raw := range object {
		field, kind := key, ""
		for _, known := range []string{"int", "float", "double", "bytes"} {
			if plain, typed := strings.CutSuffix(key, ":"+known); typed {
				field, kind = plain, known
			}
		}
		var err error
		if values[field], err = parseValue(kind, raw); err != nil {
			return nil, fmt.Errorf("the value of %.40q %w", key, err)
		}
	}
	return values, nil
}

func parseValue(kind string, raw json.RawMessage) (string, error) {
	text := string(raw)
	whole, errWhole := strconv.ParseInt(text, 10, 64)
	_, errNumber := strconv.ParseFloat(text, 64)
	var content []byte
	switch {
	case text == "null":
		return word("null", ""), nil
	case kind == "bytes" && raw[0] == '"' && json.Unmarshal(raw, &content) == nil:
		return word(kind, string(content)), nil
	case kind == "int" && errWhole == nil && whole == int64(int32(whole)), (kind == "float" || kind == "double") && errNumber == nil:
		return word(kind, text), nil
	case kind != "":
		return "", errors.New("is not of that type: bytes are written in base64")
	case errWhole == nil:
		return word("long", text), nil
	case errNumber == nil:
		return word("double", text), nil
	case text == "true" || text == "false":
		return word("boolean", text), nil
	case json.Unmarshal(raw, &text) == nil:
		return word("string", text), nil
	default:
		return "", errors.New("is no text, number or truth value: let the bolt's real sources feed it")
	}
}
