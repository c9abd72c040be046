package pooldebug

import "testing"

func TestPreferredMediaType(t *testing.T) {
	for _, c := range []struct {
		accept []string
		want   mediaType
	}{
		{nil, mediaText},
		{[]string{"*/*"}, mediaText},
		{[]string{"image/png, ;;, ="}, mediaText},
		{[]string{"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}, mediaHTML},
		{[]string{"application/json, text/plain, */*"}, mediaJSON},
		{[]string{"Application/JSON; charset=utf-8"}, mediaJSON},
		{[]string{"text/html;q=0.1, application/json"}, mediaJSON},
		{[]string{"text/html;q=0"}, mediaText},
		{[]string{"text/plain", "application/json;q=0.5"}, mediaText},
		{[]string{"image/png", "application/json"}, mediaJSON},
	} {
		if got := preferredMediaType(c.accept); got != c.want {
			t.Errorf("%q gives %d, want %d", c.accept, got, c.want)
		}
	}
}
