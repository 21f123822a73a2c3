// The entry of a thread that answers one question at a time, from connections and caches of its own.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { FolderClusters } from '../folder-clusters.js';
import { Engine } from '../graphql/engine.js';
import { failure, type Question } from '../question.js';
import type { ThreadSettings } from './query-pool.js';

const port = parentPort as MessagePort;
const { dataPath, settings } = workerData as ThreadSettings;
const engine = new Engine(new FolderClusters(dataPath), settings);

port.on('message', async (question: Question) => port.postMessage(await engine.answer(question).catch(failure)));
port.postMessage('ready');
