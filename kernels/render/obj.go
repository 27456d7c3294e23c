package render

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
)

// parseOBJ reads the vertices and faces of a Wavefront OBJ file, and passes over its other statements.
func parseOBJ(name, text string) (vertices []mgl64.Vec3, faces []face, err error) {
	const mostFaces = 1 << 18
	statement := ""
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)+"\n", "\n") {
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		if statement += " " + line; continued && len(statement) < 1<<16 {
			continue
		}
		switch words := append(strings.Fields(statement), ""); words[0] {
		case "v":
			var v mgl64.Vec3
			v, err = parseVertex(words[1 : len(words)-1])
			vertices = append(vertices, v)
		case "f":
			faces, err = appendPolygon(faces, words[1:len(words)-1], len(vertices))
		}
		if statement = ""; len(faces) > mostFaces {
			err = fmt.Errorf("a shape has at most %d triangles", mostFaces)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
	}
	if faces == nil {
		return nil, nil, fmt.Errorf("%s has no faces", name)
	}
	return vertices, faces, nil
}

func parseVertex(words []string) (v mgl64.Vec3, err error) {
	if len(words) < 3 {
		return v, errors.New("a vertex needs three numbers")
	}
	for axis := range v {
		if v[axis], err = strconv.ParseFloat(words[axis], 64); err != nil || !(math.Abs(v[axis]) < 1e30) {
			return v, fmt.Errorf("%q is not a finite number", words[axis])
		}
	}
	return v, nil
}

// appendPolygon cuts a polygon into a fan of triangles.
func appendPolygon(faces []face, corners []string, vertices int) ([]face, error) {
	if len(corners) < 3 {
		return nil, errors.New("a face needs three corners")
	}
	var f face
	for i, corner := range corners {
		number, _, _ := strings.Cut(corner, "/")
		vertex, err := strconv.Atoi(number)
		if vertex < 0 {
			vertex += vertices + 1
		}
		if err != nil || vertex < 1 || vertex > vertices {
			return nil, fmt.Errorf("%q is not one of the %d vertices so far", corner, vertices)
		}
		if f[min(i, 2)] = vertex - 1; i >= 2 {
			faces, f[1] = append(faces, f), f[2]
		}
	}
	return faces, nil
}
