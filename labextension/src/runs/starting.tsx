// The forms that begin a plan or a recipe.
import * as React from 'react';

import type { Fleet } from '../api/fleet';
import type { IProject, IRecipe } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { HostField } from '../hosts/field';
import type { IOrca } from '../tokens';
import { DataField, linesOf, TrustField, trustOf } from '../ui/fields';
import { Checkbox, Field, showForm, TextField, type Values } from '../ui/form';

const AGENT = 'agent:';
const INPUT = 'input:';

export function addStartingCommands({ engine, actions, tabs }: IOrca): void {
  actions.addForRepository(CommandIDs.newPlan, {
    label: 'New Plan…',
    caption: 'Have an agent split an objective into tasks, for you to edit and start',
    run: project =>
      showForm({
        title: 'New plan',
        accept: 'Plan',
        fields: values => (
          <>
            <TextField
              values={values}
              name="objective"
              label="Objective"
              hint="A planner proposes tasks. None of them starts until you say so."
              rows={5}
            />
            <Crew project={project} values={values} fleet={engine.fleet} />
          </>
        ),
        submit: async values => {
          const args = { objective: values.objective ?? '', ...crewOf(project, values) };
          const task = { doing: 'Starting the planner…', repo: project.path };
          tabs.open('run', (await perform(engine, 'plan.create', args, task)).id);
        }
      })
  });

  actions.addForRepository(CommandIDs.startRecipe, {
    label: 'Start Recipe…',
    caption: 'Start the tasks and gates of a recipe',
    run: async project => {
      const recipes = await engine.call('recipe.list', { repo: project.path });
      await showForm({
        title: 'Start a recipe',
        accept: 'Start',
        fields: values => (
          <>
            <RecipeFields recipes={recipes} values={values} />
            <Crew project={project} values={values} fleet={engine.fleet} />
            <Checkbox values={values} name="edit" label="Let me edit the tasks first" />
          </>
        ),
        submit: async values => {
          const { name, inputs } = recipes.find(each => each.name === values.recipe)!;
          const args = {
            recipe: name,
            inputs: Object.fromEntries(inputs.map(it => [it.name, values[INPUT + it.name] ?? ''])),
            start: !values.edit,
            ...crewOf(project, values)
          };
          const task = { doing: `Starting ${name}…`, repo: project.path };
          tabs.open('run', (await perform(engine, 'recipe.run', args, task)).id);
        }
      });
    }
  });
}

function RecipeFields({ recipes, values }: { recipes: IRecipe[]; values: Values }) {
  const [name, setName] = React.useState(values.recipe ?? recipes[0].name);
  const recipe = recipes.find(each => each.name === name)!;
  return (
    <>
      <Field
        label="Recipe"
        hint={recipe.problem || `${recipe.description} (${recipe.tasks.length} tasks)`}
      >
        <select name="recipe" value={name} onChange={({ target }) => setName(target.value)}>
          {recipes.map(each => (
            <option key={each.name} value={each.name}>
              {each.name} ({each.source})
            </option>
          ))}
        </select>
      </Field>
      {recipe.inputs.map(input => (
        <TextField
          key={`${name} ${input.name}`}
          values={values}
          name={INPUT + input.name}
          label={input.name}
          hint={input.description}
          placeholder={input.default ?? undefined}
        />
      ))}
    </>
  );
}

function Crew({ project, values, fleet }: { project: IProject; values: Values; fleet: Fleet }) {
  return (
    <>
      <fieldset className="jp-orca-needs">
        <legend>Agents that take the tasks (none: as configured)</legend>
        {project.agents
          .filter(({ installed }) => installed)
          .map(({ name, label }) => (
            <Checkbox key={name} values={values} name={AGENT + name} label={label} />
          ))}
      </fieldset>
      <TextField
        values={values}
        name="check"
        label="Check"
        placeholder="As configured"
        hint="A command or a notebook. It runs after each task’s result is merged."
      />
      <TextField
        values={values}
        name="protect"
        label="Protected files"
        placeholder="Those that the check names"
        rows={2}
      />
      <Checkbox values={values} name="unprotected" label="Let tasks change what checks them" />
      <DataField values={values} />
      <HostField fleet={fleet} values={values} />
      <TrustField values={values} />
    </>
  );
}

function crewOf({ path, agents }: IProject, values: Values) {
  const protect = values.unprotected ? [] : linesOf(values.protect);
  return {
    repo: path,
    agents: agents.map(({ name }) => name).filter(name => values[AGENT + name]),
    check: values.check || undefined,
    data: linesOf(values.data).length > 0 ? linesOf(values.data) : undefined,
    protect: values.unprotected || protect.length > 0 ? protect : undefined,
    host: values.host || undefined,
    trust: trustOf(values)
  };
}
