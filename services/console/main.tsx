import { render } from 'preact';
import 'uplot/dist/uPlot.min.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/timeline.css';
import './styles/map.css';
import './styles/layout.css';
import './styles/lists.css';
import './styles/objects.css';
import './styles/chart.css';
import './styles/markdown.css';
import './styles/print.css';
import { App } from './shell/app.js';

render(<App />, document.getElementById('app') ?? document.body);
