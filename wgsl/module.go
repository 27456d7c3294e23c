// Package wgsl compiles WGSL compute shaders to the IR that every backend runs.
package wgsl

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/internal/suggest"
	"github.com/twinsim/twinsim/wgsl/internal/syntax"
)

//go:embed builtins/*.wgsl library/*.wgsl
var embedded embed.FS

// Module is parsed WGSL, together with the parts of the library that it imports.
type Module struct {
	decls    map[string]*syntax.Decl
	order    []*syntax.Decl
	asserts  []*syntax.Stmt
	imported map[string]bool
}

// Parse reads files that share one set of names.
func Parse(files ...*source.File) (*Module, error) {
	m := &Module{decls: map[string]*syntax.Decl{}, imported: map[string]bool{}}
	for _, file := range files {
		if err := m.add(file); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Module) add(file *source.File) error {
	parsed, err := syntax.Parse(file)
	if err != nil {
		return err
	}
	for _, name := range parsed.Imports {
		if m.imported[name.Text] {
			continue
		}
		m.imported[name.Text] = true
		part := embeddedFiles("library")[name.Text]
		if part == nil {
			return &source.Error{Pos: name.Pos, Message: suggest.Unknown("library part", name.Text, libraryParts()).Error()}
		}
		if err := m.add(part); err != nil {
			return err
		}
	}
	for _, d := range parsed.Decls {
		if first := m.decls[d.Name]; first != nil {
			return &source.Error{Pos: d.Pos, Message: d.Name + " is already declared at " + first.Pos.String()}
		}
		m.decls[d.Name] = d
	}
	m.order, m.asserts = append(m.order, parsed.Decls...), append(m.asserts, parsed.Asserts...)
	return nil
}

// InLibrary reports whether a place lies in the importable library.
func InLibrary(pos source.Pos) bool {
	text, err := embedded.ReadFile(pos.File.Name)
	return err == nil && string(text) == pos.File.Text
}

// embeddedFiles returns a folder's files by their names without the extension.
func embeddedFiles(folder string) map[string]*source.File {
	files := map[string]*source.File{}
	entries, _ := fs.ReadDir(embedded, folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		text, _ := embedded.ReadFile(name)
		files[strings.TrimSuffix(entry.Name(), ".wgsl")] = &source.File{Name: name, Text: string(text)}
	}
	return files
}

func libraryParts() (names []string) {
	for name := range embeddedFiles("library") {
		names = append(names, name)
	}
	return names
}

// libraryPartWith names the importable part that declares a function, if any does.
func libraryPartWith(function string) string {
	for name, file := range embeddedFiles("library") {
		if strings.Contains(file.Text, "\nfn "+function+"(") {
			return name
		}
	}
	return ""
}

// builtinLibrary holds the builtins that are written in WGSL.
var builtinLibrary = sync.OnceValue(func() *Module {
	var files []*source.File
	for _, file := range embeddedFiles("builtins") {
		files = append(files, file)
	}
	m, err := Parse(files...)
	if err != nil {
		panic("BUG: " + err.Error())
	}
	return m
})
