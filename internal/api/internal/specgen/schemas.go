package main

import (
	"encoding"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

type schema struct {
	Ref         string             `json:"$ref,omitempty"`
	Type        types              `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Description string             `json:"description,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Values      *schema            `json:"additionalProperties,omitempty"`
}

// types is written as a list only where there are several.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func typed(kind string) *schema { return &schema{Type: types{kind}} }

// schemas describes Go types as encoding/json writes them, in the words of their comments.
type schemas struct {
	named map[string]*schema
	// comments is by PACKAGE.TYPE and PACKAGE.TYPE.FIELD, and values holds the constants of each PACKAGE.TYPE.
	comments map[string]string
	values   map[string][]string
}

func newSchemas(dirs ...string) (*schemas, error) {
	s := &schemas{named: map[string]*schema{}, comments: map[string]string{}, values: map[string][]string{}}
	for _, dir := range dirs {
		files, _ := filepath.Glob(filepath.Join(dir, "*.go")) // The pattern is sound.
		for _, name := range files {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			for _, declaration := range file.Decls {
				if d, ok := declaration.(*ast.GenDecl); ok && !strings.HasSuffix(name, "_test.go") {
					s.read(file.Name.Name+".", d)
				}
			}
		}
	}
	return s, nil
}

func (s *schemas) read(prefix string, d *ast.GenDecl) {
	text := func(c *ast.CommentGroup) string { return strings.Join(strings.Fields(c.Text()), " ") }
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.comments[prefix+spec.Name.Name] = text(d.Doc)
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, f := range fields.Fields.List {
					if len(f.Names) > 0 {
						s.comments[prefix+spec.Name.Name+"."+f.Names[0].Name] = text(f.Doc)
					}
				}
			}
		case *ast.ValueSpec:
			if kind, ok := spec.Type.(*ast.Ident); ok && d.Tok == token.CONST {
				if value, ok := spec.Values[0].(*ast.BasicLit); ok {
					s.values[prefix+kind.Name] = append(s.values[prefix+kind.Name], value.Value)
				}
			}
		}
	}
}

func (s *schemas) of(t reflect.Type) *schema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return s.of(t.Elem())
	case t == reflect.TypeFor[time.Time]():
		return &schema{Type: types{"string"}, Format: "date-time"}
	case kind == reflect.String || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		// An enum would break a client on a value that a later release adds.
		if values := s.values[t.String()]; values != nil {
			return &schema{Type: types{"string"}, Description: "Known values: " + strings.Join(values, ", ") + "."}
		}
		return typed("string")
	case kind == reflect.Bool:
		return typed("boolean")
	case kind == reflect.Float64:
		return typed("number")
	case kind == reflect.Slice:
		return &schema{Type: types{"array"}, Items: s.of(t.Elem())}
	case kind == reflect.Map:
		return &schema{Type: types{"object"}, Values: s.of(t.Elem())}
	case kind == reflect.Struct:
		return &schema{Ref: "#/components/schemas/" + s.define(t)}
	case t.ConvertibleTo(reflect.TypeFor[int]()):
		return typed("integer")
	default:
		panic("no schema for " + t.String())
	}
}

func (s *schemas) define(t reflect.Type) string {
	name := t.Name()
	if _, taken := s.comments["api."+name]; taken && path.Base(t.PkgPath()) != "api" {
		name = "Snapshot" + name
	}
	if s.named[name] == nil {
		s.named[name] = &schema{Type: types{"object"}, Description: s.comments[t.String()], Properties: map[string]*schema{}}
		if s.addFields(s.named[name], t); strings.HasSuffix(name, "Request") && path.Base(t.PkgPath()) == "api" {
			s.named[name].Required = nil
		}
	}
	return name
}

func (s *schemas) addFields(into *schema, t reflect.Type) {
	for f := range t.Fields() {
		name, omitted, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && name == "" {
			s.addFields(into, f.Type)
		}
		if name == "" || name == "-" {
			continue
		}
		field := s.of(f.Type)
		field.Description = strings.TrimSpace(s.comments[t.String()+"."+f.Name] + " " + field.Description)
		if into.Properties[name] = field; omitted != "" {
			continue
		}
		if into.Required = append(into.Required, name); f.Type.Kind() == reflect.Slice || f.Type.Kind() == reflect.Map {
			field.Type = append(field.Type, "null")
		}
	}
}
