package jsondoc

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Limits bound what a document may hold. A decoded value can take hundreds of times the bytes of its text.
type Limits struct {
	// Values counts the entries of all lists and objects.
	Values int
	// Entries bounds, by a key in lower case, the entries of all the lists that stand under that key.
	Entries map[string]int
}

const mostDepth, mostKeys = 100, 100_000

var tooDeep = fmt.Sprintf("this is nested deeper than the limit of %d levels", mostDepth)

// level is a list or an object that is open.
type level struct {
	// under is a list's own key, and key that of an object's latest entry. Both are in lower case.
	under, key string
	// keys is nil for a list.
	keys map[string]bool
	// starts is true where an entry may begin.
	starts bool
}

// census walks valid JSON. The library's tokens would take ten times as long.
type census struct {
	Limits
	open    []level
	values  int
	entries map[string]int
}

func (d *Document) checkLimits(limits Limits) error {
	c := census{Limits: limits, open: []level{{}}, entries: map[string]int{}}
	for at := 0; at < len(d.text); {
		token := nextToken(d.text[at:])
		if cause := c.take(token); cause != "" {
			return d.faultAt(at, cause)
		}
		// Of all that JSON has outside strings, only null holds an n.
		if key := c.open[len(c.open)-1].key; token[0] == 'n' && d.nulls[key] == 0 && len(d.nulls) < mostKeys {
			d.nulls[key] = at
		}
		at += len(token)
	}
	return nil
}

// nextToken is a whole string, or else one byte.
func nextToken(text []byte) []byte {
	if text[0] != '"' {
		return text[:1]
	}
	end := 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return text[:end+1]
}

// take says which limit the token breaks, if any.
func (c *census) take(token []byte) (cause string) {
	top := &c.open[len(c.open)-1]
	switch token[0] {
	case ' ', '\t', '\r', '\n':
		return ""
	case ',':
		top.starts = true
		return ""
	case ']', '}':
		c.open = c.open[:len(c.open)-1]
		return ""
	}
	if top.starts {
		top.starts, cause = false, c.count(top, token)
	}
	switch token[0] {
	case '[':
		c.open = append(c.open, level{under: top.key, starts: true})
	case '{':
		c.open = append(c.open, level{starts: true, keys: map[string]bool{}})
	}
	if len(c.open)-1 > mostDepth {
		return tooDeep
	}
	return cause
}

// count takes the first token of an entry.
func (c *census) count(in *level, token []byte) (cause string) {
	if c.values++; c.values > c.Values {
		return fmt.Sprintf("the file is beyond the limit of %d values", c.Values)
	}
	if most, limited := c.Entries[in.under]; limited && in.keys == nil {
		if c.entries[in.under]++; c.entries[in.under] > most {
			return fmt.Sprintf("the file is beyond the limit of %d %s", most, in.under)
		}
	}
	if in.keys == nil {
		return ""
	}
	key := string(token[1 : len(token)-1])
	if strings.Contains(key, `\`) {
		_ = json.Unmarshal(token, &key) // The text is valid.
	}
	if in.keys[key] {
		return fmt.Sprintf("the key %.60q stands twice in one object: keep one", key)
	}
	if len(in.keys) >= mostKeys {
		return fmt.Sprintf("this object is beyond the limit of %d keys", mostKeys)
	}
	// The decoder matches keys in any case.
	in.keys[key], in.key = true, strings.ToLower(key)
	return ""
}
