package poolnats

import "testing"

func TestOldServerIsNamed(t *testing.T) {
	for version, tooOld := range map[string]bool{"2.9.25": true, "2.10.0-RC.1": true, "1.30.0": true, "2.11.0": false, "3.0.0": false, "": false} {
		err := needServer(version, "Config.Key", 2, 11)
		if want := "Config.Key needs nats-server 2.11 or later, and this is " + version; tooOld != (err != nil) || tooOld && err.Error() != want {
			t.Errorf("%q gives %v", version, err)
		}
	}
}
