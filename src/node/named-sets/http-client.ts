// Loaded with the first download. The bundle finds these names only through a static import.
export { Agent, ProxyAgent, request } from 'undici';
