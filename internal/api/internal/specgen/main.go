// Command specgen writes openapi.json. It runs in the folder of the package api.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
)

type document struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description"`
	} `json:"info"`
	Security   []map[string][]string           `json:"security"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
		Schemas         map[string]*schema           `json:"schemas"`
	} `json:"components"`
}

type operation struct {
	ID         string                `json:"operationId"`
	Summary    string                `json:"summary"`
	Security   []map[string][]string `json:"security,omitzero"`
	Parameters []parameter           `json:"parameters,omitempty"`
	Request    *body                 `json:"requestBody,omitempty"`
	Responses  map[string]*body      `json:"responses"`
}

type parameter struct {
	Name        string  `json:"name"`
	In          string  `json:"in"`
	Description string  `json:"description"`
	Required    bool    `json:"required,omitempty"`
	Schema      *schema `json:"schema"`
}

type body struct {
	Description string                        `json:"description"`
	Required    bool                          `json:"required,omitempty"`
	Content     map[string]map[string]*schema `json:"content"`
}

func main() {
	content, err := generate(".")
	if err == nil {
		err = os.WriteFile("openapi.json", content, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(apiDir string) ([]byte, error) {
	schemas, err := newSchemas(apiDir, apiDir+"/../../scheduler")
	if err != nil {
		return nil, err
	}
	d := document{OpenAPI: "3.1.0", Security: []map[string][]string{{"token": {}}}, Paths: map[string]map[string]operation{}}
	d.Info.Title, d.Info.Version = "Stormvane", "1"
	d.Info.Description = "The optimizer's HTTP API. Later releases may add routes, fields and values. A figure that is unknown is absent, never zero."
	d.Components.SecuritySchemes = map[string]map[string]string{
		"token": {"type": "http", "scheme": "bearer", "description": "The content of api.token in the optimizer's data folder."},
	}
	for _, r := range routes {
		method, path, _ := strings.Cut(r.pattern, " ")
		if d.Paths[path] == nil {
			d.Paths[path] = map[string]operation{}
		}
		d.Paths[path][strings.ToLower(method)] = r.operation(schemas)
	}
	d.Components.Schemas = schemas.named
	content, err := json.MarshalIndent(d, "", " ")
	return append(content, '\n'), err
}

var wildcard = regexp.MustCompile(`\{(\w+)\}`)

func (r route) operation(schemas *schemas) operation {
	asJSON := func(description string, t reflect.Type) *body {
		return &body{Description: description, Content: map[string]map[string]*schema{"application/json": {"schema": schemas.of(t)}}}
	}
	o := operation{ID: r.id, Summary: r.summary, Responses: map[string]*body{}}
	if r.reply == nil {
		o.Security = []map[string][]string{}
		o.Responses["200"] = &body{Description: "It needs no token.", Content: map[string]map[string]*schema{r.media: {}}}
		return o
	}
	o.Responses["200"] = asJSON("Done.", r.reply)
	o.Responses["default"] = asJSON("400: bad input. 401: no valid token. 403: sent by another site's page. 404: no such thing. "+
		"409: refused, as on a standby. 503: the store cannot be read.", reflect.TypeFor[api.Failure]())
	for _, name := range wildcard.FindAllStringSubmatch(r.pattern, -1) {
		o.Parameters = append(o.Parameters, parameter{Name: name[1], In: "path", Description: wildcards[name[1]], Required: true, Schema: typed("string")})
	}
	o.Parameters = append(o.Parameters, r.query...)
	if r.request != nil {
		o.Request = asJSON("Every field may be left out. An unknown one is refused.", r.request)
		o.Request.Required = true
	}
	return o
}
