package data

import (
	"errors"
	"regexp"
	"strconv"
)

// literal parses the Python literals of a .npy header. A dictionary comes out as a list of keys and values in turn.
type literal struct{ rest string }

var (
	tokenPattern = regexp.MustCompile(`^[\s,:]*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+|True|False|[\[\](){}])L?`)
	errHeader    = errors.New("its header is damaged")
)

type closer struct{}

func (l *literal) value(depth int) (any, error) {
	const deepest = 16
	match := tokenPattern.FindStringSubmatch(l.rest)
	if match == nil || depth > deepest {
		return nil, errHeader
	}
	l.rest = l.rest[len(match[0]):]
	switch token := match[1]; token[0] {
	case '\'', '"':
		return token[1 : len(token)-1], nil
	case 'T', 'F':
		return token == "True", nil
	case ']', ')', '}':
		return closer{}, nil
	case '[', '(', '{':
		for items := []any{}; ; {
			item, err := l.value(depth + 1)
			if _, closed := item.(closer); closed || err != nil {
				return items, err
			}
			items = append(items, item)
		}
	default:
		return strconv.Atoi(token)
	}
}
