import { testEveryPromise } from '../../support/curious-reader.ts';

testEveryPromise([1025, 5000]);
