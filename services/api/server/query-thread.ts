// The entry of a thread that answers one question at a time, from connections and caches of its own.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { FolderClusters } from '../folder-clusters.js';
import { localAnswerer } from '../local-answerer.js';
import { type Asked, failure } from '../question.js';
import type { ThreadSettings } from './query-pool.js';

const port = parentPort as MessagePort;
const { dataPath, settings } = workerData as ThreadSettings;
const answerer = localAnswerer(new FolderClusters(dataPath), settings);

port.on('message', async (question: Asked) => port.postMessage(await answerer.answer(question).catch(failure)));
port.postMessage('ready');
