import { render, Text } from "ink";
import { createElement } from "react";

render(createElement(Text, {}, "empty app"), { alternateScreen: true, interactive: true }).unmount();
