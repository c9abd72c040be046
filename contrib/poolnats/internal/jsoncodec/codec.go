package jsoncodec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// NewEncoder returns the default Config.Encode, which refuses a task that Decode would not give
// back. It finds that out by decoding, unless T is a type in which only a string could change.
func NewEncoder[T any]() func(T) ([]byte, error) {
	isSafeType := alwaysRoundTrips(reflect.TypeFor[T](), nil)
	return func(task T) ([]byte, error) {
		data, err := json.Marshal(task)
		if err != nil {
			return nil, err
		}
		if isSafeType && !mayHaveReplacedBytes(data) {
			return data, nil
		}
		return encodeChecked(task, data)
	}
}

// encodeChecked returns data, or another encoding of task, if that decodes to the same value.
func encodeChecked[T any](task T, data []byte) ([]byte, error) {
	if checkRoundTrip(&task, data) == nil {
		return data, nil
	}
	// Only through a pointer does encoding/json find the methods of a field such as a big.Int.
	data, err := json.Marshal(&task)
	if err == nil {
		err = checkRoundTrip(&task, data)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func checkRoundTrip[T any](task *T, data []byte) error {
	arrived, err := Decode[T](data)
	if err != nil {
		return fmt.Errorf("a worker could not decode it (%w): use types that JSON can decode, or set Config.Encode and Decode", err)
	}
	var c comparison
	diff := c.values(reflect.ValueOf(task).Elem(), reflect.ValueOf(&arrived).Elem())
	if diff != nil {
		return fmt.Errorf("task%s would not arrive as it left: %s, or set Config.Encode and Decode", diff.path, diff.advice)
	}
	return nil
}

// mayHaveReplacedBytes looks for U+FFFD, which encoding/json writes for a byte that is not UTF-8.
func mayHaveReplacedBytes(data []byte) bool {
	return bytes.Contains(data, []byte(`\ufffd`)) || bytes.Contains(data, []byte("\ufffd"))
}

// Decode is the default Config.Decode. It refuses a field that T lacks, since the task would run without it.
func Decode[T any](data []byte) (task T, err error) {
	// encoding/json takes null for any type, and leaves it zero.
	t := reflect.TypeFor[T]()
	isNull := string(bytes.TrimSpace(data)) == "null"
	if isNull && !isNilable(t) {
		return task, fmt.Errorf("the message is null, which a %v cannot be", t)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&task)
	if err != nil || decoder.InputOffset() < int64(len(data)) {
		// Unmarshal objects to what follows the value, and says more than "EOF" of one that is cut short.
		if malformed := json.Unmarshal(data, new(json.RawMessage)); malformed != nil {
			return task, malformed
		}
	}
	return task, err
}

func isNilable(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, t.Kind())
}

var codecInterfaces = []reflect.Type{
	reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.Unmarshaler](),
	reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler](),
}

// hasOwnCodec reports whether encoding/json leaves t to its methods, in either direction.
func hasOwnCodec(t reflect.Type) bool {
	return slices.ContainsFunc(codecInterfaces, reflect.PointerTo(t).Implements)
}

// alwaysRoundTrips reports whether JSON carries every value of t whose strings are UTF-8.
// If unsure it says no, which costs only time. The slice outer has the types that t is a part of.
func alwaysRoundTrips(t reflect.Type, outer []reflect.Type) bool {
	// A recursive value may be nested more deeply than the decoder allows.
	if hasOwnCodec(t) || t == reflect.TypeFor[json.Number]() || slices.Contains(outer, t) {
		return false
	}
	outer = append(outer, t)
	switch t.Kind() {
	case reflect.Bool, reflect.String, reflect.Float32, reflect.Float64,
		reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return true
	case reflect.Slice, reflect.Array:
		return alwaysRoundTrips(t.Elem(), outer)
	case reflect.Map:
		return alwaysRoundTrips(t.Key(), outer) && alwaysRoundTrips(t.Elem(), outer)
	case reflect.Pointer:
		return !isNilable(t.Elem()) && alwaysRoundTrips(t.Elem(), outer) // a pointer to nil arrives as nil
	case reflect.Struct:
		return fieldsRoundTrip(t, outer)
	}
	return false
}

func fieldsRoundTrip(t reflect.Type, outer []reflect.Type) bool {
	// encoding/json leaves out fields that share a name. It goes by the Go name if the tag's is not valid.
	taken := make(map[string]bool)
	for field := range t.Fields() {
		if isLeftOut(field) {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || field.Anonymous || taken[name] || taken[field.Name] {
			return false
		}
		if !optionsRoundTrip(field.Type, options) || !alwaysRoundTrips(field.Type, outer) {
			return false
		}
		taken[field.Name] = true
		if name != "" {
			taken[name] = true
		}
	}
	return true
}

func optionsRoundTrip(t reflect.Type, options string) bool {
	if options == "omitzero" {
		_, decidesItself := reflect.PointerTo(t).MethodByName("IsZero")
		return !decidesItself && t.Kind() != reflect.Pointer
	}
	return options == "" || options == "omitempty"
}

// isLeftOut reports whether the user has said that the field need not arrive.
func isLeftOut(field reflect.StructField) bool { return field.Tag.Get("json") == "-" }
