<?xml version="1.0" encoding="UTF-8"?>
<!-- No mouse bindings: openbox would hold each click back, and a later key could overtake it. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <focus><focusNew>yes</focusNew></focus>
  <desktops><number>1</number></desktops>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-F5"><action name="Unmaximize"/></keybind>
  </keyboard>
  <mouse>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
  </mouse>
</openbox_config>
