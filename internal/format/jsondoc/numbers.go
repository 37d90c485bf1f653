package jsondoc

import (
	"reflect"
	"strings"
)

// numberKeys adds the keys under which the type has a number. The decoder would take a null there for zero.
func numberKeys(t reflect.Type, keys map[string]bool, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		numberKeys(t.Elem(), keys, seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); wanted(field.Type) != "" {
				keys[key] = true
			}
			numberKeys(field.Type, keys, seen)
		}
	}
}

// wanted is empty for a type that is no number.
func wanted(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "a whole number, without quotes or a point"
	case zero.CanFloat():
		return "a number, without quotes"
	}
	return ""
}

func (d *Document) checkNulls(t reflect.Type) error {
	keys := map[string]bool{}
	numberKeys(t, keys, map[reflect.Type]bool{})
	first, name := len(d.text), ""
	for key := range keys {
		if at, null := d.nulls[key]; null && key != "" && at < first {
			first, name = at, key
		}
	}
	if name == "" {
		return nil
	}
	return d.faultAt(first, name+" is null: give it a number")
}
