package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func addJSONFlag(command *cobra.Command) {
	command.Flags().Bool("json", false, "print the result as JSON")
}

// show prints a command's result, as JSON if that was asked for.
func show[Result any](command *cobra.Command, result Result, asText func(*page, Result)) error {
	if asJSON, _ := command.Flags().GetBool("json"); asJSON {
		encoder := json.NewEncoder(command.OutOrStdout())
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	}
	var p page
	asText(&p, result)
	_, err := fmt.Fprint(command.OutOrStdout(), p.String())
	return err
}

// shown is show for a call that may have failed.
func shown[Result any](command *cobra.Command, asText func(*page, Result)) func(Result, error) error {
	return func(result Result, err error) error {
		if err != nil {
			return err
		}
		return show(command, result, asText)
	}
}

// page is text for a terminal.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(printable(withLocalTimes(fmt.Sprintf(format, args...))) + "\n")
}

func (p *page) bullets(indent string, sentences []string) {
	for _, sentence := range sentences {
		p.line("%s- %s", indent, sentence)
	}
}

func (p *page) table(indent string, rows [][]string) {
	columns := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = printable(withLocalTimes(row[i]))
		}
		_, _ = fmt.Fprintln(columns, indent+strings.Join(row, "\t"))
	}
	_ = columns.Flush()
}

func (p *page) workers(indent string, workers []api.Worker) {
	var rows [][]string
	for _, w := range workers {
		var components []string
		for _, id := range slices.Sorted(maps.Keys(w.Executors)) {
			components = append(components, fmt.Sprint(id, w.Executors[id]))
		}
		rows = append(rows, []string{w.Address(), strings.Join(components, "  ")})
	}
	p.table(indent, rows)
}

// printable keeps names that topology owners chose from steering the admin's terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '?'
		}
		return r
	}, text)
}

// signIn matches the USER:PASSWORD@ of an address, wherever a library may have quoted one.
var signIn = regexp.MustCompile(`(\w+://)?[^\s"'/:]*:\S*@`)

// presentable is an error's text without control characters, and without the password of any address.
func presentable(err error) string {
	lines := strings.Split(signIn.ReplaceAllString(err.Error(), "${1}…@"), "\n")
	for i, line := range lines {
		lines[i] = printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}
