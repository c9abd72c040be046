package jsoncodec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"time"
	"unicode/utf8"
)

// difference is the first difference between a task and what its JSON decodes to.
type difference struct {
	path   string // from the task to the part that differs, such as .Items[2].Name
	advice string // the cause, and then a remedy
}

// under puts the step that leads to the compared value, such as .Name or [2], before the path.
func (d *difference) under(step string) *difference {
	d.path = step + d.path
	return d
}

func differenceUnless(same bool) *difference {
	if same {
		return nil
	}
	return otherValue()
}

func otherValue() *difference {
	return &difference{advice: `JSON gives back another value, so use a type that it can carry, or tag the field json:"-" if it may go`}
}

// comparison is like reflect.DeepEqual, but says where two values differ, and overlooks what is only
// a matter of representation: nil for empty, a time's location, the spaces in raw JSON.
//
// All values that its methods take are addressable, and have the same type in pairs.
type comparison struct {
	visited map[visit]bool // ends the walk around a cycle, which a type's own decoder can make
}

type visit struct {
	sent, arrived uintptr
	typ           reflect.Type
}

// typeFacts is what a comparison needs to know of a type.
type typeFacts struct {
	isTime, hasOwnCodec bool
	fields              []reflect.StructField // those that have to arrive
}

var factsByType sync.Map // from reflect.Type to *typeFacts

func factsOf(t reflect.Type) *typeFacts {
	if facts, ok := factsByType.Load(t); ok {
		return facts.(*typeFacts)
	}
	facts := &typeFacts{hasOwnCodec: hasOwnCodec(t)}
	if t.Kind() == reflect.Struct {
		facts.isTime = t.ConvertibleTo(reflect.TypeFor[time.Time]())
		facts.fields = slices.DeleteFunc(slices.Collect(t.Fields()), isLeftOut)
	}
	factsByType.Store(t, facts)
	return facts
}

func (c *comparison) values(sent, arrived reflect.Value) *difference {
	facts := factsOf(sent.Type())
	switch {
	case sent.Type() == reflect.TypeFor[json.RawMessage]():
		return differenceUnless(isSameJSON(sent.Bytes(), arrived.Bytes()))
	case facts.isTime:
		return differenceUnless(asTime(sent).Equal(asTime(arrived)))
	case facts.hasOwnCodec:
		return c.selfEncoded(sent, arrived)
	}
	return c.contents(sent, arrived)
}

func asTime(v reflect.Value) time.Time {
	return v.Convert(reflect.TypeFor[time.Time]()).Interface().(time.Time)
}

func isSameJSON(sent, arrived json.RawMessage) bool {
	if len(sent) == 0 {
		return len(arrived) == 0 || string(arrived) == "null"
	}
	want, _ := json.Marshal(sent) // it has been encoded before
	got, err := json.Marshal(arrived)
	return err == nil && bytes.Equal(want, got)
}

// selfEncoded compares values of a type that has its own methods for JSON or text.
func (c *comparison) selfEncoded(sent, arrived reflect.Value) *difference {
	diff := c.contents(sent, arrived)
	if diff == nil || equalByMethod(sent, arrived) {
		return nil
	}
	diff.advice = fmt.Sprintf(`the methods that encode and decode %v lose it, so have them carry it, or tag it json:"-" if it may go`, sent.Type())
	for _, field := range factsOf(sent.Type()).fields {
		embedded := field.Type
		if embedded.Kind() == reflect.Pointer {
			embedded = embedded.Elem()
		}
		if field.Anonymous && hasOwnCodec(embedded) {
			diff.advice = fmt.Sprintf("the methods of the embedded %v may stand for all of %v, so give that field a name", embedded, sent.Type())
		}
	}
	return diff
}

// equalByMethod asks a method Equal or Cmp, since a type such as net.IP or big.Rat has several forms of one value.
func equalByMethod(sent, arrived reflect.Value) bool {
	// The names are constants, or else the linker would keep every method of the program.
	return methodReturns(sent.Addr().MethodByName("Equal"), arrived, reflect.ValueOf(true)) ||
		methodReturns(sent.Addr().MethodByName("Cmp"), arrived, reflect.ValueOf(0))
}

// methodReturns reports whether method exists, takes arg or its address, and returns want for it.
func methodReturns(method, arg, want reflect.Value) bool {
	if !method.IsValid() {
		return false
	}
	for _, in := range []reflect.Value{arg, arg.Addr()} {
		if method.Type() == reflect.FuncOf([]reflect.Type{in.Type()}, []reflect.Type{want.Type()}, false) {
			return method.Call([]reflect.Value{in})[0].Equal(want)
		}
	}
	return false
}

func (c *comparison) contents(sent, arrived reflect.Value) *difference {
	switch sent.Kind() {
	case reflect.Struct:
		return c.fields(sent, arrived)
	case reflect.Slice, reflect.Array:
		return c.elements(sent, arrived)
	case reflect.Map:
		return c.entries(sent, arrived)
	case reflect.Interface:
		return c.interfaces(sent, arrived)
	case reflect.Pointer:
		if sent.IsNil() || arrived.IsNil() {
			return differenceUnless(sent.IsNil() == arrived.IsNil())
		}
		if c.visitedBefore(sent, arrived) {
			return nil
		}
		return c.values(sent.Elem(), arrived.Elem())
	case reflect.Func:
		return differenceUnless(sent.Pointer() == arrived.Pointer())
	case reflect.Float32, reflect.Float64:
		bothNaN := math.IsNaN(sent.Float()) && math.IsNaN(arrived.Float())
		return differenceUnless(bothNaN || sent.Equal(arrived))
	case reflect.String:
		if !sent.Equal(arrived) && !utf8.ValidString(sent.String()) {
			return notUTF8()
		}
	}
	return differenceUnless(sent.Equal(arrived))
}

func notUTF8() *difference {
	return &difference{advice: "JSON replaces the bytes of a string that are not UTF-8, so use a []byte"}
}

// visitedBefore records a pair of pointers or maps, and reports whether it needs no comparison
// because it has had one, or is one value twice.
func (c *comparison) visitedBefore(sent, arrived reflect.Value) bool {
	v := visit{sent.Pointer(), arrived.Pointer(), sent.Type()}
	if v.sent == v.arrived || c.visited[v] {
		return true
	}
	if c.visited == nil {
		c.visited = make(map[visit]bool)
	}
	c.visited[v] = true
	return false
}

func (c *comparison) fields(sent, arrived reflect.Value) *difference {
	for _, field := range factsOf(sent.Type()).fields {
		i := field.Index[0]
		diff := c.values(readable(sent.Field(i)), readable(arrived.Field(i)))
		if diff == nil {
			continue
		}
		if !field.IsExported() && !field.Anonymous {
			diff = &difference{advice: `JSON leaves out an unexported field, so export it, or tag it json:"-" if it may go`}
		}
		return diff.under("." + field.Name)
	}
	return nil
}

// readable lets the methods of an unexported field be called. Nothing is written through it.
func readable(field reflect.Value) reflect.Value {
	if field.CanInterface() {
		return field
	}
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func (c *comparison) elements(sent, arrived reflect.Value) *difference {
	if sent.Len() != arrived.Len() {
		return otherValue()
	}
	if sent.Type().Elem() == reflect.TypeFor[byte]() {
		return differenceUnless(bytes.Equal(sent.Bytes(), arrived.Bytes()))
	}
	for i := range sent.Len() {
		if diff := c.values(sent.Index(i), arrived.Index(i)); diff != nil {
			return diff.under(fmt.Sprintf("[%d]", i))
		}
	}
	return nil
}

func (c *comparison) entries(sent, arrived reflect.Value) *difference {
	if c.visitedBefore(sent, arrived) {
		return nil
	}
	var byText map[string]reflect.Value // the keys that arrived
	for key, value := range sent.Seq2() {
		match := arrived.MapIndex(key)
		if !match.IsValid() { // a key such as a time can be the same without being ==
			if byText == nil {
				byText = keysByText(arrived)
			}
			other, found := byText[textOf(key)]
			if found && c.values(addressable(key), addressable(other)) == nil {
				match = arrived.MapIndex(other)
			}
		}
		if !match.IsValid() {
			return lostKey(key)
		}
		if diff := c.values(addressable(value), addressable(match)); diff != nil {
			return diff.under(fmt.Sprintf("[%#v]", key))
		}
	}
	return differenceUnless(sent.Len() == arrived.Len())
}

func lostKey(key reflect.Value) *difference {
	diff := otherValue()
	if key.Kind() == reflect.String && !utf8.ValidString(key.String()) {
		diff = notUTF8()
	}
	return diff.under(fmt.Sprintf("[%#v]", key))
}

func keysByText(m reflect.Value) map[string]reflect.Value {
	keys := make(map[string]reflect.Value, m.Len())
	for key := range m.Seq() {
		keys[textOf(key)] = key
	}
	return keys
}

// textOf returns what a key writes for itself, or nothing.
func textOf(key reflect.Value) string {
	marshaler, ok := key.Interface().(encoding.TextMarshaler)
	if !ok {
		return ""
	}
	text, _ := marshaler.MarshalText() // it only finds a key to compare with
	return string(text)
}

func (c *comparison) interfaces(sent, arrived reflect.Value) *difference {
	if sent.IsNil() && arrived.IsNil() {
		return nil
	}
	if sent.IsNil() || arrived.IsNil() || sent.Elem().Type() != arrived.Elem().Type() {
		advice := fmt.Sprintf("JSON turns the %T in an interface into %T, so use a concrete type", sent.Interface(), arrived.Interface())
		return &difference{advice: advice}
	}
	return c.values(addressable(sent.Elem()), addressable(arrived.Elem()))
}
